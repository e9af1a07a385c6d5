package dev.retag.client;

import dev.retag.client.names.Key;
import dev.retag.client.protocol.Verdict;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One asynchronous operation, from admission to verdict. Its result is a future of its own, so that cancelling or
 * timing out the result cannot end the operation while its command is still on the way to Redis.
 */
final class AsyncCall<T extends @Nullable Object> {
    private static final Key[] NO_KEYS = {};

    private final GateAdmission admission;
    private final Key[] keys;
    private final @Nullable Object outer;
    private final Function<Route, ? extends CompletionStage<T>> operation;
    private final CompletableFuture<T> result = new CompletableFuture<>();

    AsyncCall(
            GateAdmission admission,
            Key[] keys,
            @Nullable Object outer,
            Function<Route, ? extends CompletionStage<T>> operation) {
        this.admission = admission;
        this.keys = keys;
        this.outer = outer;
        this.operation = operation;
    }

    CompletionStage<T> submit() {
        Object caller = outer == null ? Thread.currentThread() : outer;
        if (!tryStart(!admission.backlog.wouldOvertake(keys), caller)) {
            long deadline = admission.deadline();
            admission.backlog.add(keys, mayStart -> result.isDone() || tryStart(mayStart, outer) || givesUp(deadline));
        }
        return result;
    }

    /** An inner operation goes ahead of those that wait, since they wait for the hold and the hold waits for it. */
    private boolean tryStart(boolean mayStart, @Nullable Object caller) {
        Route route = mayStart ? admission.tryEnter(keys, outer == null ? this : outer) : null;
        if (route == null && caller != null) {
            route = admission.tryEnterInside(keys, caller);
        }
        if (route != null) {
            run(route);
        }
        return route != null;
    }

    private boolean givesUp(long deadline) {
        GateException refusal = admission.refusal(deadline);
        if (refusal != null) {
            result.completeExceptionally(refusal);
        }
        return refusal != null;
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The callback passes every outcome to the result.
    private void run(Route route) {
        try {
            operation.apply(route).whenComplete((value, failure) -> end(route, value, failure));
        } catch (Throwable failure) {
            end(route, null, failure);
        }
    }

    private void end(Route route, @Nullable T value, @Nullable Throwable failure) {
        Verdict verdict = route.end();
        if (!complete(route, verdict, value, failure)) {
            long deadline = admission.deadline();
            admission.backlog.add(
                    NO_KEYS, mayStart -> complete(route, admission.judge(route, deadline), value, failure));
        }
    }

    private boolean complete(Route route, Verdict verdict, @Nullable T value, @Nullable Throwable failure) {
        if (verdict == Verdict.PENDING) {
            return false;
        }
        if (failure != null) {
            if (verdict == Verdict.IN_DOUBT) {
                failure.addSuppressed(admission.inDoubt(route));
            }
            result.completeExceptionally(failure);
        } else if (verdict == Verdict.IN_DOUBT) {
            result.completeExceptionally(admission.inDoubt(route));
        } else {
            result.complete(value);
        }
        return true;
    }
}
