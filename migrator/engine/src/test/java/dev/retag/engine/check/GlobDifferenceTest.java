package dev.retag.engine.check;

import static org.assertj.core.api.Assertions.assertThat;

import dev.retag.client.names.Key;
import dev.retag.client.names.Mapping;
import dev.retag.engine.plan.Plans;
import dev.retag.redis.Glob;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class GlobDifferenceTest {
    private static final Mapping ORDERS =
            Plans.of("{t}:order:<id>:<rest*> -> {t:order:<id>}:<rest>").mapping();

    @ParameterizedTest
    @CsvSource({
        "{t}:order:1:*, true",
        "{t}:*, true",
        "{t}:order:[0-9]?:head, true",
        "*:order:1:*, true",
        "{t:*, true",
        "\\{t\\}:order:*, true",
        "*, false",
        "{t*, false",
        "*:head, false",
        "{t}:cache:*, false",
        "{t}:order:sequence, false",
        "{t}:[^o]*, false"
    })
    void aPatternDiffersIfItMatchesOnlyOneOfSomeKeysNames(String pattern, boolean differs) {
        assertThat(difference(pattern).isPresent()).isEqualTo(differs);
    }

    @Test
    void aPatternOfThousandsOfStarsIsJudgedToo() {
        assertThat(difference("{t}:cache:" + "*a".repeat(50_000))).isEmpty();
        assertThat(difference("{t}:order:" + "*a".repeat(50_000))).isPresent();
        assertThat(difference("{t}:order:" + "*a".repeat(500))).isPresent();
    }

    private static Optional<GlobDifference> difference(String pattern) {
        List<Glob> globs = List.of(Glob.of(Key.of(pattern)));
        return GlobDifference.find(ORDERS, globs, globs);
    }

    @ParameterizedTest
    @CsvSource({"{t:*, true", "{t:order:1}:*, true", "{t}:*, false", "{t*, false", "order:*, false"})
    void aPatternIsMeantForNewNamesIfItsTagFitsNoOldOne(String pattern, boolean meant) {
        assertThat(GlobDifference.isMeantForNewNames(Glob.of(Key.of(pattern)), ORDERS))
                .isEqualTo(meant);
    }
}
