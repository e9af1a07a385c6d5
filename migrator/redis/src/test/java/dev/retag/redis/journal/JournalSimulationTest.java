package dev.retag.redis.journal;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Objects;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class JournalSimulationTest {
    private static Stream<String> violations(JournalSimulation.Sabotage sabotage, int histories) {
        return LongStream.range(0, histories)
                .mapToObj(seed -> new JournalSimulation(seed, sabotage).play())
                .filter(Objects::nonNull);
    }

    @Test
    void everyPartLandsOnceAndInOrder() {
        assertThat(violations(JournalSimulation.Sabotage.NONE, 1000).limit(3)).isEmpty();
    }

    @ParameterizedTest
    @EnumSource(names = "NONE", mode = EnumSource.Mode.EXCLUDE)
    void withoutAnyOneRuleSomeHistoryFails(JournalSimulation.Sabotage sabotage) {
        assertThat(violations(sabotage, 5000).findFirst()).isPresent();
    }
}
