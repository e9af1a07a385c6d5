package dev.retag.engine.switchover;

import dev.retag.client.names.SlotSet;
import dev.retag.engine.Clock;
import dev.retag.engine.RetagException;
import dev.retag.engine.redis.wire.TransientFault;
import java.time.Duration;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The coordinator of a cutover or a rollback: the protocol's steps in order, and up to three attempts at them. */
public final class Handover {
    public static final long DEFAULT_MAX_HOLD_MS = 1_000;

    private static final Logger LOG = LoggerFactory.getLogger(Handover.class);
    private static final int ATTEMPTS = 3;
    private static final int MAX_TRANSIENT_FAULTS = 100;
    private static final Duration BETWEEN_ATTEMPTS = Duration.ofSeconds(1);
    private static final Duration DRAIN_POLL = Duration.ofNanos(200_000);

    /** A client notices an expired hold only at its next check-in, so the hold expires this much early. */
    private static final long CHECK_IN_MS = 120;

    /** How long stopped writers are watched, in case one was forgotten. */
    private static final Duration WATCH = Duration.ofMillis(200);

    /** How a switch reaches the proxies and client libraries that it has to hold. */
    public record Clients(GatePort gate, RollCall rollCall, ProxyFence fence) {}

    public record Result(long holdMs, int clients) {}

    /** An attempt failed in a way that the next may not. */
    private static final class Missed extends RuntimeException {
        Missed(String what) {
            super(what);
        }
    }

    private final GatePort gate;
    private final RollCall rollCall;
    private final ProxyFence fence;
    private final Copies copies;
    private final Writers writers;
    private final HoldOptions holding;
    private final Clock clock;
    private final Consumer<SwitchStep> steps;
    private int attempts;
    private RollCall.Roll roll = new RollCall.Roll(0, Map.of());
    private long heldSince;

    public Handover(
            Clients clients,
            Copies copies,
            Writers writers,
            HoldOptions holding,
            Clock clock,
            Consumer<SwitchStep> steps) {
        this.gate = clients.gate();
        this.rollCall = clients.rollCall();
        this.fence = clients.fence();
        this.copies = copies;
        this.writers = writers;
        this.holding = holding;
        this.clock = clock;
        this.steps = steps;
    }

    /**
     * @param slots the target slots whose keys change their live names
     * @param switched the gate's switched slots once that is done
     */
    public Result run(SlotSet slots, SlotSet switched) {
        for (int tries = 1; ; tries++) {
            try {
                writers.holdFor(this::prepare, () -> attempt(slots, switched));
                return new Result(clock.millis() - heldSince, roll.live());
            } catch (RuntimeException e) {

                if (!(e instanceof Missed || e instanceof TransientFault)) {
                    throw e;
                }
                if (attempts == ATTEMPTS || tries == MAX_TRANSIENT_FAULTS) {
                    throw RetagException.unfinished("Nothing was switched in " + tries + " attempts; in the last, "
                            + e.getMessage() + ". The same names are live as before. Fix that or raise --max-hold,"
                            + " and run again.");
                }
                LOG.info("Nothing was switched, because {}. Trying again", e.getMessage());
                clock.sleep(BETWEEN_ATTEMPTS);
            }
        }
    }

    private void prepare() {
        steps.accept(SwitchStep.ROLL_CALL);
        copies.catchUp();
        fence.announce(gate, holding, copies::catchUp);
        roll = rollCall.take(holding, copies::catchUp);
        fence.raise(gate, roll, holding, copies::catchUp);
        steps.accept(SwitchStep.REHEARSE);
        copies.rehearse(lengthOfHold());

        attempts++;
        heldSince = clock.millis();
    }

    private void attempt(SlotSet slots, SlotSet switched) {
        if (holding.hooks() != null) {
            // The hold command may have stopped some of the clients.
            roll = rollCall.excusingSilent();
            fence.raise(gate, roll, holding, () -> {});
        }
        String id = UUID.randomUUID().toString();
        RuntimeException failure = null;
        try {
            holdAndCommit(id, slots, switched);
        } catch (RuntimeException e) {
            failure = e;
        }
        if (!conclude(id, failure != null).equals(switched)) {
            throw failure != null
                    ? failure
                    : new Missed("a failover of the gate undid the switch before any client saw it");
        }
    }

    /** Ends the attempt, and returns the gate's switched slots. No other attempt may start until they are known. */
    private SlotSet conclude(String id, boolean failed) {
        try {
            if (failed) {
                // A commit whose reply was lost may have landed. Once the attempt has ended, the gate tells for
                // certain.
                gate.release(id);
                return gate.makeDurable();
            }
            steps.accept(SwitchStep.MAKE_DURABLE);
            SlotSet standing = gate.makeDurable();
            steps.accept(SwitchStep.RELEASE);
            gate.release(id);
            return standing;
        } catch (TransientFault e) {
            throw RetagException.unfinished("Whether the names were switched is not known, because " + e.getMessage()
                    + ". Nothing is lost. Run the same command again.");
        }
    }

    private void holdAndCommit(String id, SlotSet slots, SlotSet switched) {
        boolean held = roll.live() > 0;
        long length = lengthOfHold();
        steps.accept(SwitchStep.HOLD);
        long began = holding.hooks() != null && holding.maxHoldMs() > 0 ? heldSince : clock.millis();
        long deadline = length == 0 ? Long.MAX_VALUE : began + length;
        Runnable inTime = () -> {
            if (clock.millis() >= deadline) {
                throw new Missed("the hold ran out while keys were being settled");
            }
        };
        gate.hold(id, held ? slots : SlotSet.NONE, length);
        steps.accept(SwitchStep.DRAIN);
        if (held) {
            drain(id, deadline);
        }
        steps.accept(SwitchStep.SETTLE);
        copies.settle(inTime);
        steps.accept(SwitchStep.REPLICATE);
        copies.replicate();
        if (length == 0 && holding.writersStopped()) {
            clock.sleep(WATCH);
        }
        steps.accept(SwitchStep.COMMIT);
        copies.confirmQuiet(inTime);
        inTime.run();
        if (!gate.commit(id, held ? -1 : roll.excused().size(), switched)) {
            throw new Missed(held ? "the hold was gone at the commit" : "a client joined the gate during the switch");
        }
    }

    /** The clients are read after the hold is set: one that is not among them will see the hold when it joins. */
    private void drain(String id, long deadline) {
        while (true) {
            Map<String, String> busy = new TreeMap<>(gate.clients());
            busy.entrySet().removeAll(roll.excused().entrySet());
            busy.values().removeIf(entry -> entry.endsWith(" " + id));
            if (busy.isEmpty()) {
                return;
            }
            if (clock.millis() >= deadline) {
                throw new Missed("the hold ran out because client " + String.join(", ", busy.keySet())
                        + " did not drain (it has a long or blocking operation on these keys, is stalled, or does not"
                        + " follow a target cluster)");
            }
            clock.sleep(DRAIN_POLL);
        }
    }

    /** In milliseconds; 0 for no bound. */
    private long lengthOfHold() {
        if (roll.live() == 0) {
            return holding.maxHoldMs();
        }
        long bound = holding.maxHoldMs() > 0 ? holding.maxHoldMs() : DEFAULT_MAX_HOLD_MS;
        return Math.max(bound - CHECK_IN_MS, (bound + 1) / 2);
    }
}
