package dev.retag.engine.survey;

import static org.assertj.core.api.Assertions.assertThat;

import dev.retag.client.names.SlotSet;
import dev.retag.client.names.Slots;
import dev.retag.engine.survey.WavePlanner.Host;
import dev.retag.engine.survey.WavePlanner.Shortage;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class WavePlannerTest {
    private static final long PLENTY = 1L << 50;
    private static final SlotSet SOURCE = SlotSet.parse("0-5460");
    private static final SlotSet SECOND = SlotSet.parse("5461-10922");
    private static final SlotSet THIRD = SlotSet.parse("10923-16383");

    private final long[] keys = new long[Slots.COUNT];
    private final long[] bytes = new long[Slots.COUNT];

    @Test
    void theFirstWaveIsAnEqualShareSpreadOverTheOtherNodes() {
        fillEvenly();

        SlotSet wave = planner(PLENTY, PLENTY, SlotSet.ALL).schedule(4).firstWave();

        assertThat(wave.size()).isEqualTo(4096);
        assertThat(wave.intersect(SOURCE).size()).isZero();
        assertThat(wave.intersect(SECOND).size()).isBetween(2040, 2056);
    }

    @Test
    void aFullSourceNodeFitsOnceEarlierWavesHaveFreedIt() {
        fillEvenly();
        WavePlanner planner = planner(0, PLENTY, SlotSet.ALL);

        assertThat(planner.schedule(1).shortages()).extracting(Shortage::host).containsExactly(0);
        assertThat(planner.fewestThatFit()).isEqualTo(2);
        assertThat(planner.schedule(4).peaks().get(0)).isZero();
    }

    @Test
    void noNumberOfWavesHelpsANodeThatCannotHoldItsShare() {
        fillEvenly();

        assertThat(planner(PLENTY, 40_000_000, SlotSet.ALL).fewestThatFit()).isZero();
    }

    @Test
    void receiptsCountAgainstTheRoom() {
        keys[6000] = 1000;
        bytes[6000] = 100_000;

        assertThat(planner(0, 164_159, SlotSet.ALL).schedule(1).shortages())
                .containsExactly(new Shortage(1, 1, 164_160, 164_159));
        assertThat(planner(0, 164_160, SlotSet.ALL).schedule(1).shortages()).isEmpty();
    }

    @Test
    void aCanaryOfFewLargeSlotsIsTheSmallestOfThemAndAHundredthOfTheEmptyOnes() {
        for (int slot : new int[] {100, 9000, 16000}) {
            keys[slot] = 10;
            bytes[slot] = 1_000_000L - slot;
        }

        SlotSet wave = planner(PLENTY, PLENTY, SlotSet.ALL).schedule(100).firstWave();

        assertThat(wave.stream().filter(slot -> keys[slot] > 0)).containsExactly(16000);
        assertThat(wave.size()).isEqualTo(165);
    }

    @Test
    void wavesTakenOneAtATimeCoverEverySlotOnceAndEachHoldsKeysWhileAnyAreLeft() {
        for (int seed = 0; seed < 20; seed++) {
            Random random = new Random(seed);
            Arrays.fill(keys, 0);
            Arrays.fill(bytes, 0);
            random.ints(random.nextInt(1 << random.nextInt(14)), 0, Slots.COUNT).forEach(slot -> {
                keys[slot]++;
                bytes[slot] += 1L << random.nextInt(24);
            });
            SlotSet remaining = SlotSet.ALL;
            for (int left = 1 + random.nextInt(8); left > 0; left--) {
                SlotSet wave = planner(random.nextInt(1 << 24), PLENTY, remaining)
                        .schedule(left)
                        .firstWave();

                assertThat(wave.minus(remaining)).as("seed %d", seed).isEqualTo(SlotSet.NONE);
                assertThat(holdsKeys(wave)).as("seed %d", seed).isEqualTo(holdsKeys(remaining));
                remaining = remaining.minus(wave);
            }
            assertThat(remaining).as("seed %d", seed).isEqualTo(SlotSet.NONE);
        }
    }

    private boolean holdsKeys(SlotSet slots) {
        return slots.stream().anyMatch(slot -> keys[slot] > 0);
    }

    private void fillEvenly() {
        Arrays.fill(keys, 5);
        Arrays.fill(bytes, 10_000);
    }

    private WavePlanner planner(long sourceRoom, long otherRoom, SlotSet remaining) {
        long leaving = remaining.stream().mapToLong(slot -> bytes[slot]).sum();
        List<Host> hosts = List.of(
                new Host(SOURCE, sourceRoom, leaving), new Host(SECOND, otherRoom, 0), new Host(THIRD, otherRoom, 0));
        return new WavePlanner(
                hosts,
                remaining,
                keys,
                bytes,
                bytes,
                Arrays.stream(keys).map(Footprint::receipts).toArray());
    }
}
