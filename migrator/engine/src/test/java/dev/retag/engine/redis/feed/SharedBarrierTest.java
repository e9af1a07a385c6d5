package dev.retag.engine.redis.feed;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Collections;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class SharedBarrierTest {
    private final AtomicInteger begun = new AtomicInteger();
    private final AtomicInteger ended = new AtomicInteger();

    @Test
    void everyThreadSitsThroughTwoWholeRoundsThatBeganAfterItCame() throws Exception {
        SharedBarrier barrier = new SharedBarrier(() -> {
            assertThat(begun.getAndIncrement()).as("rounds never overlap").isEqualTo(ended.get());
            Thread.yield();
            ended.incrementAndGet();
        });
        Callable<Void> passing = () -> {
            for (int i = 0; i < 200; i++) {
                int before = begun.get();
                barrier.pass();
                assertThat(ended.get()).isGreaterThanOrEqualTo(before + 2);
            }
            return null;
        };
        ExecutorService threads = Executors.newFixedThreadPool(8);
        try {
            for (Future<Void> thread : threads.invokeAll(Collections.nCopies(8, passing))) {
                thread.get();
            }
        } finally {
            threads.shutdownNow();
        }
    }

    @Test
    void aRoundThatFailsDoesNotCount() {
        SharedBarrier barrier = new SharedBarrier(() -> {
            if (begun.incrementAndGet() == 2) {
                throw new IllegalStateException("lost");
            }
            ended.incrementAndGet();
        });
        assertThatThrownBy(barrier::pass).hasMessage("lost");

        barrier.pass();

        assertThat(ended).hasValue(3);
    }
}
