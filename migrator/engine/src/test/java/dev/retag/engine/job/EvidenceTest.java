package dev.retag.engine.job;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.retag.client.names.SlotSet;
import dev.retag.engine.RetagException;
import dev.retag.engine.state.Live;
import dev.retag.engine.state.SwitchMark;
import java.util.Locale;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class EvidenceTest {
    /** Names are "all/alone". A mark is "switched>next". */
    @ParameterizedTest
    @CsvSource(delimiter = '|', nullValues = "-", useHeadersInDisplayName = true, textBlock = """
            gate | mark      | old     | new     | word | live
            all  | -         | 100/0   | 100/0   | -    | new
            all  | -         | 100/0   | 100/0   | old  | refused
            none | -         | 100/0   | 100/0   | new  | refused
            none | -         | 60/0    | 100/40  | -    | old
            none | -         | 60/0    | 100/40  | new  | new
            -    | all>all   | 60/0    | 100/40  | -    | new
            -    | all>all   | 60/0    | 100/40  | old  | refused
            -    | none>none | 100/0   | 100/0   | -    | old
            -    | none>all  | 100/0   | 100/0   | -    | refused
            -    | none>all  | 100/0   | 100/0   | new  | new
            -    | all>none  | 100/0   | 100/0   | old  | old
            -    | -         | 100/0   | 100/0   | -    | refused
            -    | -         | 100/0   | 100/0   | old  | old
            -    | -         | 0/0     | 100/100 | -    | new
            -    | -         | 10/0    | 100/90  | old  | refused
            -    | -         | 100/100 | 0/0     | -    | old
            -    | -         | 100/90  | 10/0    | new  | refused
            """)
    void theGateOutranksAMarkAndAMarkTheNamesAndNoWordOutranksThem(
            String gate, String mark, String older, String newer, String word, String live) {
        String[] sides = mark == null ? null : mark.split(">", -1);
        Evidence evidence = new Evidence(
                gate == null ? null : slots(gate),
                sides == null
                        ? null
                        : new SwitchMark(
                                1,
                                2,
                                slots(sides[0]).toString(),
                                slots(sides[1]).toString(),
                                "",
                                false,
                                null),
                names(older),
                names(newer));
        Live said = word == null ? null : Live.valueOf(word.toUpperCase(Locale.ROOT));

        if (live.equals("refused")) {
            assertThatThrownBy(() -> evidence.switched(said)).isInstanceOf(RetagException.class);
        } else {
            assertThat(evidence.switched(said)).isEqualTo(live.equals("new") ? SlotSet.ALL : SlotSet.NONE);
        }
    }

    private static SlotSet slots(String word) {
        return word.equals("all") ? SlotSet.ALL : SlotSet.NONE;
    }

    private static Evidence.Names names(String counts) {
        String[] parts = counts.split("/", -1);
        return new Evidence.Names(Long.parseLong(parts[0]), Long.parseLong(parts[1]));
    }
}
