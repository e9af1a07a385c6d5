package dev.retag.engine.survey;

import static org.assertj.core.api.Assertions.assertThat;

import dev.retag.client.names.SlotSet;
import dev.retag.client.names.Slots;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class WayBackTest {
    private static final long MB = 1 << 20;
    private static final SlotSet HOME = SlotSet.parse("20-29");

    /** Thirty slots of a megabyte each, of which the old names' node holds the last ten. */
    private static WayBack withRoom(long megabytes, SlotSet uncleaned) {
        Moves moves = new Moves();
        IntStream.range(0, 30).forEach(slot -> moves.arrive(slot, 1, MB));
        List<WayBack.Host> hosts = List.of(
                new WayBack.Host("other", SlotSet.ALL.minus(HOME), 100 * MB, 0),
                new WayBack.Host("home", HOME, megabytes * MB + 10_000, 30 * MB));
        return new WayBack(hosts, moves, moves.bytesTo, SlotSet.ALL, uncleaned);
    }

    @Test
    void theOldNodesOwnSlotsGoFirstAndEverySlotGoesOnce() {
        List<SlotSet> waves = withRoom(20, SlotSet.NONE).waves(3);

        assertThat(waves).hasSize(3).first().matches(wave -> HOME.minus(wave).isEmpty());
        assertThat(waves.stream().mapToInt(SlotSet::size).sum()).isEqualTo(Slots.COUNT);
        assertThat(waves.stream().reduce(SlotSet.NONE, SlotSet::union)).isEqualTo(SlotSet.ALL);
    }

    @Test
    void wavesHelpOnlyWhileTheEndStateFits() {
        assertThat(withRoom(30, SlotSet.NONE).wavesThatFit()).isEqualTo(1);
        assertThat(withRoom(20, SlotSet.NONE).shortage(1)).get().asString().startsWith("home would receive 30.0 MB");
        assertThat(withRoom(20, SlotSet.NONE).wavesThatFit()).isEqualTo(2);
        assertThat(withRoom(19, SlotSet.NONE).wavesThatFit()).isZero();
    }

    @Test
    void slotsThatAreNotCleanedUpAreNeverParted() {
        SlotSet uncleaned = SlotSet.parse("0-15");

        assertThat(uncleaned.minus(withRoom(20, uncleaned).waves(10).get(0)).isEmpty())
                .isTrue();
    }
}
