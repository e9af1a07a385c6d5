package dev.retag.engine.pace;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import org.junit.jupiter.api.Test;

class PaceTest {
    private static final long ROOMY = Load.CALM.headroom();
    private static final Load WAITING = new Load(0, "", "", ROOMY, "", 0, Load.Demand.HELD_BACK);
    private static final Load SLOW = new Load(5_000, "node-1", "", ROOMY, "", 0, Load.Demand.HELD_BACK);

    private Instant now = Instant.parse("2030-01-01T00:00:00Z");
    private Pace pace = Pace.first(Limits.AUTOMATIC);

    /** Gives the controller this load at each reading for so many seconds of a fake clock. */
    private long after(double seconds, Load load) {
        for (int reading = 0; reading < Math.round(seconds * 5); reading++) {
            now = now.plusMillis(200);
            pace = pace.next(load, Limits.AUTOMATIC, now);
        }
        return pace.rate();
    }

    @Test
    void speedsUpWhileTheRateIsAllThatHoldsTheWorkBack() {
        long first = pace.rate();

        assertThat(after(2, WAITING)).isGreaterThan(4 * first);
        assertThat(pace.reason()).contains("speeding up");
        assertThat(after(60, WAITING)).isEqualTo(Pace.FASTEST);
    }

    @Test
    void earnsNoSpeedThatItHasNotTried() {
        long first = pace.rate();

        assertThat(after(10, Load.CALM)).isEqualTo(first);
        assertThat(pace.reason()).contains("the servers");
    }

    @Test
    void staysNearWhatTheWorkCanReachSoThatACutSoonBites() {
        for (int reading = 0; reading < 100; reading++) {
            after(0.2, new Load(0, "", "", ROOMY, "", 0, Load.Demand.of(Math.min(20_000, pace.rate()), pace.rate())));
        }

        assertThat(pace.rate()).isGreaterThan(40_000);
        assertThat(after(1, SLOW)).isLessThan(20_000);
    }

    @Test
    void backsOffOnLatencyNamesTheNodeAndRecoversAfterAPause() {
        long fast = after(2, WAITING);

        long slowed = after(0.6, SLOW);
        assertThat(slowed).isLessThan(fast / 2);
        assertThat(pace.reason()).isEqualTo("latency on node-1");
        assertThat(after(0.2, WAITING)).isEqualTo(slowed);
        assertThat(after(3, WAITING)).isGreaterThan(fast);
    }

    @Test
    void keepsItsRateThroughADelayThatNoPacedWorkCaused() {
        long first = pace.rate();

        assertThat(after(2, new Load(5_000, "node-1", "", ROOMY, "", 0, Load.Demand.NONE)))
                .isEqualTo(first);
    }

    @Test
    void backsOffOnReplicaLagButNeverStops() {
        long fast = after(2, WAITING);
        Load lagging = new Load(0, "", "node-2", ROOMY, "", 0, Load.Demand.HELD_BACK);

        assertThat(after(0.2, lagging)).isEqualTo(fast / 2);
        assertThat(pace.reason()).isEqualTo("replica lag on node-2");
        assertThat(after(60, lagging)).isEqualTo(Pace.SLOWEST);
    }

    @Test
    void latencyThatStaysAtTheSlowestPaceIsNotItsOwnDoing() {
        assertThat(after(10, SLOW)).isGreaterThan(Pace.SLOWEST);

        after(10, WAITING);
        long fast = pace.rate();
        assertThat(after(0.2, SLOW)).isLessThan(fast);
    }

    @Test
    void littleFreeMemoryCapsTheRateAndShrinksTheBatches() {
        Pace roomy = pace;

        assertThat(after(10, new Load(0, "", "", 1 << 20, "node-3", 0, Load.Demand.HELD_BACK)))
                .isLessThan(roomy.rate());
        assertThat(pace.reason()).isEqualTo("free memory on node-3");
        assertThat(pace.batchKeys()).isLessThan(roomy.batchKeys());
        assertThat(pace.batchBytes()).isLessThan(roomy.batchBytes());
    }

    @Test
    void theOperatorsLimitReplacesTheAutomaticRateWhateverTheLoad() {
        Pace limited = pace.next(SLOW, new Limits(500, 0, false), now);

        assertThat(limited.rate()).isZero();
        assertThat(limited.batchKeys()).isBetween(1, 50);
        assertThat(limited.reason()).isEqualTo("the limit of 500 keys/s");
    }

    @Test
    void fullSpeedStillFitsItsBatchesToTheFreeMemory() {
        Pace free = pace.next(SLOW, Limits.FULL_SPEED, now);
        Pace tight = pace.next(
                new Load(0, "", "", 1 << 20, "node-3", 0, Load.Demand.BELOW_THE_RATE), Limits.FULL_SPEED, now);

        assertThat(free.rate()).isZero();
        assertThat(tight.batchBytes()).isLessThan(free.batchBytes()).isLessThanOrEqualTo(1 << 16);
    }

    @Test
    void fullSpeedHasMoreBatchesAtOnceOnlyWhereMemoryAllows() {
        Load roomy = new Load(0, "", "", ROOMY, "", 80, Load.Demand.NONE);
        Load tight = new Load(0, "", "", 16 << 20, "", 80, Load.Demand.NONE);

        assertThat(pace.next(roomy, Limits.FULL_SPEED, Instant.EPOCH).batchesAtOnce(roomy, Limits.FULL_SPEED))
                .isEqualTo(6);
        assertThat(pace.next(tight, Limits.FULL_SPEED, Instant.EPOCH).batchesAtOnce(tight, Limits.FULL_SPEED))
                .isEqualTo(3);
    }

    @Test
    void aNearNodeHasFewerKeysUnderWatchThanADistantOne() {
        Load near = new Load(0, "", "", ROOMY, "", 80, Load.Demand.NONE);
        Load distant = new Load(0, "", "", ROOMY, "", 2_000, Load.Demand.NONE);
        Pace fullSpeed = pace.next(near, Limits.FULL_SPEED, Instant.EPOCH);

        assertThat(fullSpeed.deletesAtOnce(near, Limits.FULL_SPEED)).isEqualTo(4);
        assertThat(fullSpeed.deletesAtOnce(distant, Limits.FULL_SPEED)).isEqualTo(8);
        assertThat(pace.deletesAtOnce(near, Limits.AUTOMATIC)).isEqualTo(2);
        assertThat(pace.deletesAtOnce(distant, Limits.AUTOMATIC))
                .isGreaterThan(pace.batchesAtOnce(distant, Limits.AUTOMATIC));
    }

    @Test
    void aDistantClusterGetsMoreBatchesAtOnceAsFarAsItsMemoryAllows() {
        assertThat(pace.batchesAtOnce(new Load(0, "", "", ROOMY, "", 80, Load.Demand.BELOW_THE_RATE), Limits.AUTOMATIC))
                .isEqualTo(2);
        assertThat(pace.batchesAtOnce(
                        new Load(0, "", "", ROOMY, "", 5_000, Load.Demand.BELOW_THE_RATE), Limits.AUTOMATIC))
                .isBetween(16, 32);
        assertThat(pace.batchesAtOnce(
                        new Load(0, "", "", 1 << 20, "", 5_000, Load.Demand.BELOW_THE_RATE), Limits.AUTOMATIC))
                .isEqualTo(2);
    }
}
