package dev.retag.engine.redis.wire;

import dev.retag.engine.RetagException;
import dev.retag.engine.Stop;
import io.github.resilience4j.core.IntervalFunction;
import io.github.resilience4j.retry.Retry;
import io.github.resilience4j.retry.RetryConfig;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs work again after each {@link TransientFault}, with back-off, under a deadline. */
public final class RetryPolicy {
    private static final Logger LOG = LoggerFactory.getLogger(RetryPolicy.class);
    private static final int CHANGE_FACTOR = 10;
    private static final long LOG_EVERY = TimeUnit.SECONDS.toNanos(5);

    /** Work that has to start over again and again, however long each try lasts, must still end. */
    private static final int MAX_RESTARTS = 10;

    private final Duration retryFor;
    private final Stop stop;
    private int restarts;
    private long troubleSince = System.nanoTime();
    private long outageSince = troubleSince;
    private long attemptBegan = troubleSince;
    private long loggedAt = troubleSince - LOG_EVERY;

    private RetryPolicy(Duration retryFor, Stop stop) {
        this.retryFor = retryFor;
        this.stop = stop;
    }

    public static <T> T retry(Duration retryFor, Stop stop, Runnable beforeRetry, Supplier<T> work) {
        try {
            return work.get();
        } catch (TransientFault first) {
            return new RetryPolicy(retryFor, stop).persist(first, beforeRetry, work);
        }
    }

    private <T> T persist(TransientFault first, Runnable beforeRetry, Supplier<T> work) {
        LOG.debug("Trying again: {}", first.getMessage());
        RetryConfig config = RetryConfig.custom()
                .maxAttempts(Integer.MAX_VALUE)
                .intervalFunction(IntervalFunction.ofExponentialRandomBackoff(20, 2, 0.3, 500))
                .retryOnException(e -> e instanceof TransientFault fault && worthRetrying(fault))
                .build();
        try {
            return Retry.of("cluster", config).executeSupplier(() -> {
                stop.check();
                attemptBegan = System.nanoTime();
                beforeRetry.run();
                return work.get();
            });
        } catch (TransientFault last) {
            throw last.isOutage()
                    ? RetagException.failed(
                            "The cluster has not served for " + retryFor.toSeconds() + " s (" + last.getMessage()
                                    + "). Nothing is lost. Bring it back and run the same command again.",
                            last)
                    : RetagException.unfinished("The cluster has not settled (" + last.getMessage()
                            + "). Nothing is lost. Run the same command again once it has.");
        }
    }

    private boolean worthRetrying(TransientFault fault) {
        long now = System.nanoTime();
        boolean timedOut = FirstContact.causedBy(fault, TimeoutException.class)
                || FirstContact.causedBy(fault, io.netty.channel.ConnectTimeoutException.class);
        boolean worked = now - attemptBegan > (timedOut ? retryFor.toNanos() : retryFor.toNanos() / 4);
        if (worked && !fault.wasWaitedFor() && restarts++ < MAX_RESTARTS) {
            // The attempt worked for a good while, so this is new trouble.
            troubleSince = now;
            outageSince = now;
        }
        if (!fault.isOutage()) {
            outageSince = now;
        }
        long left = CHANGE_FACTOR * retryFor.toNanos() - (now - troubleSince);
        if (fault.isOutage()) {
            left = Math.min(left, retryFor.toNanos() - (now - outageSince));
        }
        if (left >= 0 && now - loggedAt >= LOG_EVERY) {
            loggedAt = now;
            LOG.info(
                    "Waiting for the cluster, at most {} s more (see --retry-for): {}",
                    Math.round(left / 1e9),
                    fault.getMessage());
        }
        return left >= 0;
    }
}
