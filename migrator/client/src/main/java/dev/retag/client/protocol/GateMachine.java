package dev.retag.client.protocol;

import dev.retag.client.names.Key;
import dev.retag.client.names.SlotSet;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The client's side of the gate protocol. It never blocks, reads no clock and sends nothing: its caller passes in the
 * time, in nanoseconds of a monotonic clock, and what the server said.
 *
 * <p>Any thread may enter and end operations. Check-ins ({@link #begin}, {@link #needsReplicas}, {@link #finish}) are
 * made one at a time.
 *
 * <p>Why no operation slips past a hold: an operation first records itself and then reads the view again, while a
 * check-in first publishes the view and then reads the records. All four accesses are volatile, so the operation sees
 * the hold, or the drain sees the operation, or both.
 *
 * <p>Why a key that no rule moves needs no lease: each entry says which epoch the client has adopted, and retag
 * switches nothing under new rules until every entry shows them. That holds once no failover can lose the entry.
 */
public final class GateMachine {
    /** The keys of an operation that may use any key, such as a script that builds names. Every hold stops it. */
    public static final Key[] ANY_KEY = {};
    /** Bounds the back-off where the server never confirms an entry: about a minute of check-ins. */
    private static final long MAX_BEATS_BETWEEN_WAITS = 600;

    private final boolean followsTarget;
    private final Runnable wake;
    private final Running running = new Running();

    private volatile View view = View.INITIAL;
    private volatile long beats;
    private volatile boolean doubted;
    private volatile boolean closed;
    private volatile boolean entryReplicated;
    private long confirmEntryAtBeat;
    private String reported = CheckIn.NO_HOLD;

    /**
     * A client that has not checked in yet.
     *
     * @param followsTarget whether the application can use keys on another cluster; if not, it never agrees to that
     * @param wake called, from any thread, when {@link #wantsCheckIn} or {@link #isIdle} may have become true
     */
    public GateMachine(boolean followsTarget, Runnable wake) {
        this.followsTarget = followsTarget;
        this.wake = wake;
    }

    /** A machine that admits every operation for good, and only keeps track of those that are running. */
    public static GateMachine withoutGate() {
        GateMachine machine = new GateMachine(false, () -> {});
        Map<String, String> gate = Map.of(
                "version",
                "1",
                "epoch",
                "1",
                "lease_ms",
                Long.toString(Long.MAX_VALUE),
                "plan",
                Terms.UNKNOWN.mapping().toJson());
        machine.finish(machine.begin(0), new Reading(gate, null), true, 0);
        return machine;
    }

    /**
     * Admits an operation on all of these old names, or returns null if it must wait for a later check-in.
     *
     * @param owner what its inner operations will be recognised by, such as its thread
     */
    public @Nullable Operation tryEnter(Key[] keys, @Nullable Object owner, long now) {
        while (true) {
            View seen = view;
            if (!isOpen(seen, keys, now) || seen.terms().touches(keys, seen.held())) {
                return null;
            }
            Operation operation = new Operation(keys, seen, owner, null);
            if (record(operation)) {
                return operation;
            }
        }
    }

    /**
     * Admits an operation to held slots because a running one of the same owner cannot end without it. The drain is
     * waiting for that one anyway, and it counts as running until the inner one has ended too. Null if there is none.
     */
    public @Nullable Operation tryEnterInside(Key[] keys, Object owner, long now) {
        while (true) {
            View seen = view;
            if (seen.hold() == null || !isOpen(seen, keys, now)) {
                return null;
            }
            Operation outer = running.find(candidate -> owner.equals(candidate.owner)
                    && candidate.view.lapses() == seen.lapses()
                    && blocksDrain(candidate, seen)
                    && (candidate.outer == null || !blocksDrain(candidate.outer, seen)));
            if (outer == null || !outer.pin()) {
                return null;
            }
            Operation operation = new Operation(keys, seen, owner, outer);
            if (record(operation)) {
                return operation;
            }
        }
    }

    private boolean isOpen(View seen, Key[] keys, long now) {
        return !closed
                && (seen.mayStart(now) || needsNoLease(seen, keys))
                && !seen.terms().touches(keys, seen.unsettled());
    }

    /** An operation that names no key is not vouched for by the rules. */
    private boolean needsNoLease(View seen, Key[] keys) {
        return entryReplicated
                && seen.fault() == null
                && keys.length > 0
                && !seen.terms().touches(keys, SlotSet.ALL);
    }

    private boolean record(Operation operation) {
        running.add(operation);
        if (view.beat() == operation.view.beat() && !closed) {
            return true;
        }
        release(operation);
        return false;
    }

    /** Ends an operation, once. After {@link Verdict#PENDING}, ask {@link #judge} after each check-in. */
    public Verdict end(Operation operation, long now) {
        View seen = view;
        Terms terms = seen.terms();
        release(operation);
        if (terms.epoch() != operation.view.terms().epoch() && !operation.keepsItsNamesUnder(terms)) {
            return Verdict.IN_DOUBT;
        }
        if (seen.lapses() == operation.view.lapses() && now - seen.renewedAt() < terms.leaseNanos()) {
            return Verdict.SAFE;
        }
        if (terms.rulesAdopted() == operation.view.terms().rulesAdopted() && needsNoLease(seen, operation.keys)) {
            return Verdict.SAFE;
        }
        operation.endedAfterBeat = beats;
        doubted = true;
        wake.run();
        return Verdict.PENDING;
    }

    /** What became of an operation that ended as {@link Verdict#PENDING}. */
    public Verdict judge(Operation operation) {
        View seen = view;
        if (seen.beat() <= operation.endedAfterBeat) {
            return Verdict.PENDING;
        }
        boolean undisturbed = seen.good()
                && seen.hold() == null
                && seen.terms().epoch() == operation.view.terms().epoch();
        return undisturbed ? Verdict.SAFE : Verdict.IN_DOUBT;
    }

    private void release(Operation operation) {
        for (Operation next = operation; next != null && next.unpin(); next = next.outer) {
            running.remove(next);
        }
        if (closed || operation.outer != null || blocksDrain(operation, view)) {
            wake.run();
        }
    }

    /** Judged by today's plan: an operation that began under an earlier one is using the old names all the same. */
    private static boolean blocksDrain(Operation operation, View seen) {
        return seen.terms().touches(operation.keys, seen.held());
    }

    private String drained() {
        View seen = view;
        Hold hold = seen.hold();
        if (hold == null || seen.fault() != null || refusesTarget()) {
            return CheckIn.NO_HOLD;
        }
        return running.find(operation -> blocksDrain(operation, seen)) == null ? hold.id() : CheckIn.NO_HOLD;
    }

    /** Whether there is a reason not to wait for the next regular check-in: a drain to report, or a doubt to settle. */
    public boolean wantsCheckIn() {
        Hold hold = view.hold();
        return doubted
                || (hold != null && !hold.id().equals(reported) && drained().equals(hold.id()));
    }

    /** Starts a check-in. If it gets no answer, just begin another. */
    public CheckIn begin(long now) {
        doubted = false;
        reported = drained();
        long beat = beats + 1;
        beats = beat;
        return new CheckIn(beat, Math.max(0, view.terms().epoch()), reported, now);
    }

    /** Whether to WAIT on the connection that made this reading: for its epoch, or for the client's own entry. */
    public boolean needsReplicas(Reading reading) {
        Terms terms = view.terms();
        try {
            return isUnproven(terms.next(reading.gate()), terms) || shouldConfirmEntry(reading);
        } catch (IllegalArgumentException e) {
            return false;
        }
    }

    /** Never during a hold, which the WAIT would lengthen. */
    private boolean shouldConfirmEntry(Reading reading) {
        return !entryReplicated && reading.hold() == null && beats >= confirmEntryAtBeat;
    }

    private static boolean isUnproven(Terms next, Terms adopted) {
        return next.epoch() > adopted.epoch() && next.epoch() > next.durable();
    }

    /** Takes in the answer to a check-in. {@code replicated} says that the WAIT was made and succeeded. */
    public void finish(CheckIn checkIn, Reading reading, boolean replicated, long now) {
        View seen = view;
        try {
            Terms next = seen.terms().next(reading.gate());
            Hold hold = Hold.read(reading.hold(), seen.hold());
            if (next.target() != null && !followsTarget && !next.switched().isEmpty()) {
                view = seen.faulty(
                        checkIn,
                        "Keys now live on " + next.target() + ", and this application uses one"
                                + " cluster only. Join with followTarget(), and send each command where its Route says.");
            } else if (isUnproven(next, seen.terms()) && !replicated) {
                view = seen.awaiting(checkIn, next, hold);
            } else {
                view = seen.renewed(checkIn, next, hold, now);
                if (replicated) {
                    entryReplicated = true;
                } else if (shouldConfirmEntry(reading)) {
                    confirmEntryAtBeat = beats + Math.min(beats, MAX_BEATS_BETWEEN_WAITS);
                }
            }
        } catch (IllegalArgumentException e) {
            view = seen.faulty(checkIn, String.valueOf(e.getMessage()));
            // The entry may have gone with the gate.
            entryReplicated = false;
        }
    }

    /** Admits nothing more. Check-ins must go on until {@link #isIdle}. */
    public void close() {
        closed = true;
        wake.run();
    }

    /** Whether {@link #close} was called. */
    public boolean isClosed() {
        return closed;
    }

    /** Whether no operation is running. */
    public boolean isIdle() {
        return running.find(operation -> true) == null;
    }

    /** Whether an operation is running whose owner passes the test. */
    public boolean isRunningFor(Predicate<Object> owner) {
        return running.find(operation -> operation.owner != null && owner.test(operation.owner)) != null;
    }

    /** Whether an epoch has been adopted. */
    public boolean hasJoined() {
        return view.terms().epoch() >= 0;
    }

    /** The epoch last adopted. */
    public Terms terms() {
        return view.terms();
    }

    /** Whether a good check-in has been answered that was sent after this time. */
    public boolean checkedInSince(long time) {
        View seen = view;
        return seen.terms().epoch() >= 0 && seen.renewedAt() - time > 0;
    }

    /** Whether a hold is waiting for this running operation to end. */
    public boolean blocksDrain(Operation operation) {
        return blocksDrain(operation, view);
    }

    /** Whether some slots are closed to new operations. */
    public boolean isHolding() {
        View seen = view;
        return seen.hold() != null || !seen.unsettled().isEmpty();
    }

    /** Whether the job moves keys to a cluster that this application cannot use, so that it blocks every cutover. */
    public boolean refusesTarget() {
        return !followsTarget && view.terms().target() != null;
    }

    /** The lease in nanoseconds; 0 before the first good check-in. */
    public long leaseNanos() {
        return view.terms().leaseNanos();
    }

    /** Why the gate cannot be used, with the next step; null if it can. */
    public @Nullable String fault() {
        return view.fault();
    }
}
