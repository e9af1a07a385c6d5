package dev.retag.proxy.jobs;

import dev.retag.client.CheckInLoop;
import dev.retag.client.connector.ErrorReply;
import dev.retag.client.connector.GateLink;
import dev.retag.client.names.Key;
import dev.retag.client.names.Mapping;
import dev.retag.client.names.SlotSet;
import dev.retag.client.protocol.GateMachine;
import dev.retag.client.protocol.Operation;
import dev.retag.client.protocol.Reading;
import dev.retag.client.protocol.Terms;
import dev.retag.client.protocol.Verdict;
import dev.retag.proxy.route.JobNames;
import dev.retag.proxy.route.Naming;
import dev.retag.proxy.route.Placement;
import dev.retag.redis.split.Relaxations;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;

/** The gate's state machine with its check-ins, and what the proxy derives from each epoch. Any thread may use it. */
public final class Membership implements Admission {
    private record Epoch(Terms terms, Naming naming) {}

    private final GateMachine machine;
    private final String job;
    private final boolean forGood;
    private final Semaphore alarm = new Semaphore(0);
    private @Nullable CheckInLoop loop;
    private volatile @Nullable RuntimeException lastFailure;
    private volatile Epoch epoch;
    private @Nullable Operation blocker;

    public Membership(String job, boolean followsTarget) {
        this(job, followsTarget, false);
    }

    private Membership(String job, boolean followsTarget, boolean forGood) {
        this.machine = new GateMachine(followsTarget, alarm::release);
        this.job = job;
        this.forGood = forGood;
        this.epoch = new Epoch(machine.terms(), Naming.NONE);
    }

    /** Every key has its new name for good, and there is no gate. */
    public static Membership switched(String job, Mapping mapping, Relaxations relaxations, boolean onTarget) {
        Membership fixed = new Membership(job, onTarget, true);
        Map<String, String> gate = new HashMap<>(relaxations.toFields());
        gate.putAll(Map.of(
                "version",
                "1",
                "epoch",
                "1",
                "lease_ms",
                Long.toString(Long.MAX_VALUE),
                "switched",
                SlotSet.ALL.toString(),
                "plan",
                mapping.toJson(),
                "target",
                onTarget ? "the target cluster" : ""));
        long now = System.nanoTime();
        fixed.machine.finish(fixed.machine.begin(now), new Reading(gate, null), true, now);
        return fixed;
    }

    /** Starts checking in, and returns once that has worked. {@code onNews} runs after each check-in. */
    public void join(GateLink link, Duration maxWait, Runnable onNews) {
        Semaphore news = new Semaphore(0);
        loop = new CheckInLoop(
                job,
                machine,
                link,
                failure -> {
                    lastFailure = failure;
                    if (news.availablePermits() == 0) {
                        news.release();
                    }
                    onNews.run();
                },
                alarm);
        loop.start();
        long deadline = System.nanoTime() + maxWait.toNanos();
        while (!machine.hasJoined()) {
            news.acquireUninterruptibly();
            if (machine.fault() != null) {
                throw new ProxyException(
                        ProxyException.Kind.REFUSED,
                        machine.fault() + " For a new job run `retag init`; after `retag forget` give --switched.");
            }
            if (lastFailure instanceof ErrorReply reply && reply.isDenial()) {
                throw new ProxyException(
                        ProxyException.Kind.REFUSED,
                        "Redis refused the check-in (" + reply.getMessage()
                                + "). Give the proxy's user the rights in docs/proxy.md.");
            }
            if (System.nanoTime() - deadline > 0) {
                throw new ProxyException(
                        ProxyException.Kind.UNREACHABLE, "Could not join the gate: " + whyWaiting() + ".");
            }
        }
    }

    public GateMachine machine() {
        return machine;
    }

    @Override
    public boolean mayHold() {
        return loop != null;
    }

    @Override
    public Naming naming() {
        return epoch().naming();
    }

    @SuppressWarnings("ReferenceEquality") // The machine keeps its terms until the gate changes.
    private Epoch epoch() {
        Epoch known = epoch;
        return known.terms() == machine.terms() ? known : adopt();
    }

    @SuppressWarnings("ReferenceEquality")
    private synchronized Epoch adopt() {
        Terms terms = machine.terms();
        if (epoch.terms() != terms) {
            JobNames names = new JobNames(
                    job,
                    terms.mapping(),
                    terms.switched(),
                    terms.target() != null,
                    forGood,
                    terms.epoch(),
                    Relaxations.fromFields(terms.fields()));
            epoch = new Epoch(
                    terms, epoch.naming().jobs().equals(List.of(names)) ? epoch.naming() : new Naming(List.of(names)));
        }
        return epoch;
    }

    @Override
    @SuppressWarnings("ReferenceEquality")
    public @Nullable Ticket tryEnter(Placement keys, boolean anyKey, long namedAt, long now) {
        // The fence: retag kills a dropped proxy's connections by name, and cannot have seen one that was named later.
        if ((anyKey || keys.moves()) && !checkedInSince(namedAt)) {
            return null;
        }
        Key[] names = anyKey ? GateMachine.ANY_KEY : new Key[keys.size()];
        for (int i = 0; i < names.length; i++) {
            names[i] = keys.get(i).asked();
        }
        Operation operation = machine.tryEnter(names, null, now);
        Epoch current = epoch();
        if (operation != null && (operation.terms() != current.terms() || keys.naming() != current.naming())) {
            machine.end(operation, now);
            return null;
        }
        return operation == null ? null : new GateTicket(machine, operation);
    }

    private record GateTicket(GateMachine machine, Operation operation) implements Ticket {
        @Override
        public Verdict end(long now) {
            return machine.end(operation, now);
        }

        @Override
        public Verdict judge() {
            return machine.judge(operation);
        }

        @Override
        public boolean mustYield() {
            return machine.blocksDrain(operation);
        }
    }

    @Override
    public boolean isHolding() {
        return machine.isHolding();
    }

    @Override
    public @Nullable String fault() {
        return machine.fault();
    }

    @Override
    public boolean checkedInSince(long time) {
        if (loop == null || machine.checkedInSince(time)) {
            return true;
        }
        loop.checkInNow();
        return false;
    }

    @Override
    public boolean isInGoodStanding() {
        return machine.fault() == null
                && (loop == null || machine.checkedInSince(System.nanoTime() - machine.leaseNanos() / 2));
    }

    @Override
    public String whyWaiting() {
        RuntimeException failure = lastFailure;
        if (failure != null) {
            return "the gate cannot be reached (" + failure.getMessage() + ")";
        }
        return machine.isHolding()
                ? "the keys are still held, or a switch has not reached the replicas. See `retag status`"
                : "the gate's node does not answer in time";
    }

    /**
     * While the job's target is a cluster that this proxy does not serve, it keeps an operation open. It then never
     * reports a drain, so nothing can be switched to that cluster. Call it after each check-in.
     */
    public synchronized void blockSwitches(boolean block) {
        if (block && blocker == null && !machine.isClosed()) {
            blocker = machine.tryEnter(GateMachine.ANY_KEY, null, System.nanoTime());
        } else if (!block && blocker != null) {
            machine.end(blocker, System.nanoTime());
            blocker = null;
        }
    }

    /** Admits nothing more, and leaves the gate once nothing is running. */
    public void leave(Duration maxWait) {
        machine.close();
        blockSwitches(false);
        if (loop != null) {
            loop.awaitEnd(maxWait);
        }
    }
}
