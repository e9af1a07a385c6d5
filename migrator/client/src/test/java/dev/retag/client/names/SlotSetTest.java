package dev.retag.client.names;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.util.Set;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SlotSetTest {
    @Test
    void rangesAreMergedAndSorted() {
        assertThat(SlotSet.parse("9000, 3-5460,0-2")).hasToString("0-5460,9000");
        assertThat(SlotSet.parse("")).isEqualTo(SlotSet.NONE);
        assertThat(SlotSet.ALL.size()).isEqualTo(Slots.COUNT);
    }

    @Test
    void combiningSetsChangesNeither() {
        SlotSet low = SlotSet.parse("0-10");
        SlotSet high = SlotSet.parse("5-20");

        assertThat(low.union(high)).hasToString("0-20");
        assertThat(low.minus(high)).hasToString("0-4");
        assertThat(low.intersect(high)).hasToString("5-10");
        assertThat(low).hasToString("0-10");
    }

    @ParameterizedTest
    @ValueSource(strings = {"16384", "5-3", "-1", "1-", "1,,2", "a", "1-2-3", "99999999999"})
    void anythingElseIsRefusedWithAnExample(String text) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> SlotSet.parse(text))
                .withMessageContaining("0-5460,9000");
    }

    @Property(seed = "2", tries = 100)
    void everySetSurvivesPrintingAndParsing(@ForAll Set<@IntRange(max = 16383) Integer> slots) {
        SlotSet set = SlotSet.parse(SlotSet.where(slots::contains).toString());

        assertThat(set.stream()).containsExactlyInAnyOrderElementsOf(slots);
    }
}
