package dev.retag.client.connector;

import dev.retag.client.connector.Connector.Connection;
import dev.retag.client.connector.Connector.Subscription;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * Puts a deadline on a {@link Connector}. A Redis library waits and backs off by the application's settings, which can
 * mean a minute on a node that has stopped answering, and check-ins must find the new primary within half a lease.
 */
final class Dialer {
    private static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(4);
    private static final Duration REDISCOVERY_PERIOD = Duration.ofSeconds(1);

    private final Connector connector;
    private Future<?> rediscovery = CompletableFuture.completedFuture(true);
    private long rediscoverAt = System.nanoTime();

    Dialer(Connector connector) {
        this.connector = connector;
    }

    Connection connect(String host, int port) {
        return open(() -> connector.connect(host, port), Connection::close);
    }

    Subscription subscribe(String host, int port, String channel, Runnable onMessage) {
        return open(() -> connector.subscribe(host, port, channel, onMessage), Subscription::close);
    }

    /** In the background, one at a time and not too often. If it fails, the next failed connection starts another. */
    void rediscover(String key) {
        if (rediscovery.isDone() && System.nanoTime() - rediscoverAt >= 0) {
            rediscoverAt = System.nanoTime() + REDISCOVERY_PERIOD.toNanos();
            rediscovery = CompletableFuture.runAsync(() -> connector.rediscover(key), Dialer::start);
        }
    }

    private static <T> T open(Supplier<T> opening, Consumer<T> close) {
        CompletableFuture<T> opened = new CompletableFuture<>();
        start(() -> {
            try {
                T resource = opening.get();
                if (!opened.complete(resource)) {
                    close.accept(resource);
                }
            } catch (RuntimeException | LinkageError e) {
                opened.completeExceptionally(e);
            }
        });
        return Replies.await(opened, CONNECT_TIMEOUT);
    }

    private static void start(Runnable task) {
        Thread thread = new Thread(task, "retag-gate-dialer");
        thread.setDaemon(true);
        thread.start();
    }
}
