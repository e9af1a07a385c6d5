package dev.retag.cli.watch;

import static org.assertj.core.api.Assertions.assertThat;

import dev.retag.engine.Progress;
import org.junit.jupiter.api.Test;

class SpeedometerTest {
    private final Progress progress = new Progress();
    private final Speedometer speedometer = new Speedometer();
    private long nowMs;

    @Test
    void aLineGivesTheShareTheTimeLeftTheRatesAndTheLimit() {
        progress.begin("copying", 5000, 20_000);
        progress.limitedBy("--keys-per-second");
        assertThat(work(2, 2000).line())
                .isEqualTo(
                        "copying: 9,000 of 20,000 keys (45%), ETA 5.5 s, 2,000 keys/s, 200 KB/s, limited by --keys-per-second");
    }

    @Test
    void theRateFollowsAChangeOfPace() {
        progress.begin("copying", 0, 1_000_000);
        work(60, 10_000);
        assertThat(work(11, 100).keysPerSecond()).isEqualTo(100);
        assertThat(work(11, 0).etaMs()).isEqualTo(-1);
    }

    @Test
    void aPassThatStartsAgainDoesNotRunBackwards() {
        progress.begin("verifying", 0, 20_000);
        work(5, 3000);
        progress.begin("verifying", 0, 20_000);
        assertThat(work(1, 1000).keysPerSecond()).isEqualTo(1000);
    }

    @Test
    void workThatOutgrowsItsEstimateStopsAtAHundredPercent() {
        progress.begin("copying", 0, 1000);
        assertThat(work(2, 1000).line()).startsWith("copying: 2,000 of 2,000 keys (100%), 1,000 keys/s");
    }

    private Speedometer.Reading work(int seconds, long keysPerSecond) {
        Speedometer.Reading reading = speedometer.read(progress.snapshot(), nowMs);
        for (int second = 0; second < seconds; second++) {
            nowMs += 1000;
            progress.advance(keysPerSecond);
            progress.read(keysPerSecond, keysPerSecond * 1024 / 10);
            reading = speedometer.read(progress.snapshot(), nowMs);
        }
        return reading;
    }
}
