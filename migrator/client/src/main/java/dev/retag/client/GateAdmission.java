package dev.retag.client;

import dev.retag.client.connector.ErrorReply;
import dev.retag.client.connector.UnsupportedLibrary;
import dev.retag.client.names.Key;
import dev.retag.client.protocol.GateMachine;
import dev.retag.client.protocol.Operation;
import dev.retag.client.protocol.Verdict;
import java.time.Duration;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Adds the clock and the waiting to the {@link GateMachine}. Only an operation that must wait takes a lock. */
final class GateAdmission {
    final Backlog backlog;

    private final String job;
    private final GateMachine machine;
    private final GateOptions options;
    private final Signal signal = new Signal();
    private volatile @Nullable RuntimeException lastFailure;

    GateAdmission(String job, GateMachine machine, GateOptions options) {
        this.job = job;
        this.machine = machine;
        this.options = options;
        this.backlog = new Backlog(job, signal);
    }

    /** Starts a blocking operation, which belongs to {@code outer} if given and else to this thread. */
    Route enter(Key[] keys, @Nullable Object outer) {
        Object owner = outer == null ? Thread.currentThread() : outer;
        Route route = tryEnter(keys, owner);
        if (route == null) {
            route = await(() -> {
                Route admitted = tryEnter(keys, owner);
                return admitted == null ? tryEnterInside(keys, owner) : admitted;
            });
        }
        return route;
    }

    @Nullable
    Route tryEnter(Key[] keys, Object owner) {
        return route(keys, machine.tryEnter(keys, owner, System.nanoTime()), owner);
    }

    @Nullable
    Route tryEnterInside(Key[] keys, Object owner) {
        return route(keys, machine.tryEnterInside(keys, owner, System.nanoTime()), owner);
    }

    private @Nullable Route route(Key[] keys, @Nullable Operation operation, Object owner) {
        return operation == null ? null : new Route(this, keys, operation, owner);
    }

    void awaitJoined() {
        await(() -> {
            if (lastFailure instanceof UnsupportedLibrary library) {
                throw failure(String.valueOf(library.getMessage()));
            }
            if (lastFailure instanceof ErrorReply reply && reply.isDenial()) {
                throw failure("Redis refused the check-in (" + reply.getMessage()
                        + "). Allow this user EVAL and the keys and channel retag:{" + job + "}:*.");
            }
            return machine.hasJoined() ? Boolean.TRUE : null;
        });
    }

    private <T> T await(Supplier<@Nullable T> attempt) {
        long deadline = deadline();
        while (true) {
            long seen = signal.count();
            T result = attempt.get();
            if (result != null) {
                return result;
            }
            GateException refusal = refusal(deadline);
            if (refusal != null) {
                throw refusal;
            }
            if (!signal.awaitAfter(seen, deadline)) {
                throw failure("The thread was interrupted while it waited at the gate.");
            }
        }
    }

    long deadline() {
        return System.nanoTime() + options.maxWait.toNanos();
    }

    /** Why an operation that was not admitted should wait no longer, or null if it should. */
    @Nullable
    GateException refusal(long deadline) {
        String fault = machine.fault();
        if (fault != null) {
            return failure(fault);
        }
        if (machine.isClosed()) {
            return failure("This Gate is closed. Join again to use it.");
        }
        if (System.nanoTime() - deadline < 0) {
            return null;
        }
        RuntimeException cause = lastFailure;
        String waited = "Gave up after " + options.maxWait.toMillis() + " ms: ";
        if (cause != null) {
            return failure(waited + "the gate cannot be reached (" + cause.getMessage() + "). Check the cluster.");
        }
        return failure(waited
                + (machine.isHolding()
                        ? "the keys are still held, or a switch has not reached the replicas. See `retag status`."
                        : "the gate's node does not answer in time. Check the cluster."));
    }

    private GateException failure(String message) {
        return new GateException("retag job " + job + ": " + message, lastFailure);
    }

    Verdict end(Operation operation) {
        return machine.end(operation, System.nanoTime());
    }

    /** Blocks until a doubt is settled, and throws unless the operation was safe. */
    void confirm(Route route, Verdict atEnd) {
        long deadline = deadline();
        Verdict verdict = atEnd;
        while (verdict == Verdict.PENDING) {
            long seen = signal.count();
            verdict = judge(route, deadline);
            if (verdict == Verdict.PENDING && !signal.awaitAfter(seen, deadline)) {
                verdict = Verdict.IN_DOUBT;
            }
        }
        if (verdict == Verdict.IN_DOUBT) {
            throw inDoubt(route);
        }
    }

    /** A doubt that no check-in can settle in time stays a doubt. */
    Verdict judge(Route route, long deadline) {
        Verdict verdict = machine.judge(route.operation);
        boolean hopeless = machine.isClosed() || System.nanoTime() - deadline >= 0;
        return verdict == Verdict.PENDING && hopeless ? Verdict.IN_DOUBT : verdict;
    }

    InDoubtException inDoubt(Route route) {
        return new InDoubtException(job, route.keys);
    }

    void requireOneCluster() {
        if (options.followsTarget) {
            throw new IllegalStateException("With followTarget() a name alone does not say which cluster has the key."
                    + " Use enter, or callAsync with an array of keys, and ask the Route.");
        }
    }

    /** Lets everything that waits try again. {@code failure} is why the check-in got no answer, if it got none. */
    void checkedIn(@Nullable RuntimeException failure) {
        lastFailure = failure;
        signal.announce();
    }

    Duration maxWait() {
        return options.maxWait;
    }

    void close() {
        machine.close();
        signal.announce();
    }
}
