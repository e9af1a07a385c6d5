package dev.retag.redis.split;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import dev.retag.client.names.Mapping;
import dev.retag.client.names.Rule;
import dev.retag.client.protocol.Sighting;
import dev.retag.redis.Line;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PartingTest {
    private static final Mapping ORDERS = Mapping.of(
            List.of(),
            List.of(new Rule("{t}:o:<id>:<rest*>", "{t:<id>}:<rest>"), new Rule("{t}:page:<id>", "page:<id>")));
    private static final Relaxations RELAXED = Relaxations.of(List.of("{t}:ledger", "{t}:page:<id>"), false);

    private static List<KeyUse> uses(String command) {
        Line line = new Line(command);
        return KeyUse.of(requireNonNull(Line.TABLE.find(line)), line, null);
    }

    private static String show(Parting parting) {
        return parting instanceof Parting.Refused refused ? "refused " + refused.cure() : parting.toString();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            MSET {t}:o:1:a 1 {t}:o:1:b 2                   | Whole[]
            MSET {t}:ledger 1 {t}:o:1:a 2                  | Split[main=1]
            MSET {t}:page:1 1 {t}:page:2 2                 | Split[main=0]
            MSET {t}:o:2:a 1 {t}:o:1:a 2 {t}:o:1:b 2       | refused [{t}:o:2:a]
            MSETNX {t}:page:1 1 {t}:page:2 2               | refused []
            BLPOP {t}:page:1 {t}:page:2 0                  | refused []
            RENAME {t}:o:1:a {t}:page:2                    | Split[main=0]
            RENAME {t}:page:2 {t}:o:1:a                    | refused [{t}:o:1:a]
            SUNIONSTORE {t}:o:1:a {t}:page:1 {t}:ledger    | Split[main=0]
            SUNIONSTORE {t}:ledger {t}:o:1:a               | Split[main=1]
            SORT {t}:ledger BY {t}:o:*:a                   | refused []
            EVAL unknown 2 {t}:o:1:a {t}:ledger            | refused []
            """)
    void onlyIndependentKeysMayLeaveTheMainTag(String command, String verdict) {
        assertThat(show(Parting.of(uses(command), ORDERS, false, RELAXED))).isEqualTo(verdict);
    }

    @Test
    void aStoredSightingIsJudgedLikeTheOperation() {
        Sighting seen =
                requireNonNull(KeyUse.sighting(ORDERS, false, "RENAME", uses("RENAME {t}:page:1 {t}:page:2"), ""));
        List<KeyUse> stored = KeyUse.of(Sighting.parse(seen.value("a proxy", 1)).sighting());

        assertThat(show(Parting.of(stored, ORDERS, false, Relaxations.NONE))).isEqualTo("refused [{t}:page:2]");
        assertThat(Parting.of(stored, ORDERS, false, RELAXED)).isInstanceOf(Parting.Split.class);
    }

    @Test
    void aSightingOfAnEarlierReleaseIsCuredByNothing() {
        String value = "{\"code\":\"cross-slot\",\"command\":\"MSET\",\"keys\":[\"{t}:page:1\",\"{t}:page:2\"]}";

        assertThat(show(Parting.of(KeyUse.of(Sighting.parse(value).sighting()), ORDERS, false, RELAXED)))
                .isEqualTo("refused []");
    }

    @Test
    void tooManyTagsAreRefused() {
        String pairs = IntStream.rangeClosed(0, Parting.MAX_TAGS)
                .mapToObj(n -> " {t}:page:" + n + " x")
                .collect(Collectors.joining());

        assertThat(Parting.of(uses("MSET" + pairs), ORDERS, false, RELAXED))
                .asString()
                .contains("4097 tags");
    }

    @Test
    void relaxationsSurviveTheGate() {
        assertThat(Relaxations.fromFields(RELAXED.toFields())).isEqualTo(RELAXED);
        assertThat(Relaxations.fromFields(Map.of())).isEqualTo(Relaxations.NONE);
    }
}
