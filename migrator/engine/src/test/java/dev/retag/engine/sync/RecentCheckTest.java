package dev.retag.engine.sync;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.retag.engine.FakeClock;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class RecentCheckTest {
    private final FakeClock clock = new FakeClock();
    private final AtomicInteger runs = new AtomicInteger();

    @Test
    void itIsRepeatedOnlyWhenDue() {
        RecentCheck check = new RecentCheck(runs::incrementAndGet, clock);

        for (int step = 0; step < 10; step++) {
            clock.sleep(Duration.ofMillis(100));
            check.require();
        }

        assertThat(runs).hasValue(2);
    }

    @Test
    void aFailureDoesNotCountAsAPass() {
        RecentCheck check = new RecentCheck(
                () -> {
                    throw new IllegalStateException();
                },
                clock);
        clock.sleep(Duration.ofSeconds(1));

        assertThatIllegalStateException().isThrownBy(check::require);
        assertThatIllegalStateException().isThrownBy(check::require);
    }

    @Test
    void othersWorkOnWhileItRunsUntilItIsOverdue() throws InterruptedException {
        CompletableFuture<Boolean> begun = new CompletableFuture<>();
        CompletableFuture<Boolean> answer = new CompletableFuture<>();
        RecentCheck check = new RecentCheck(
                () -> {
                    runs.incrementAndGet();
                    begun.complete(true);
                    answer.join();
                },
                clock);
        clock.sleep(Duration.ofMillis(450));
        new Thread(check::require).start();
        begun.join();

        check.require();
        clock.sleep(Duration.ofMillis(100));
        Thread late = new Thread(check::require);
        late.start();
        while (late.isAlive() && late.getState() != Thread.State.WAITING) {
            late.join(1);
        }

        assertThat(late.isAlive()).isTrue();
        answer.complete(true);
        late.join();
        assertThat(runs).hasValue(1);
    }
}
