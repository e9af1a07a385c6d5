package dev.retag.engine.job;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.retag.engine.job.LastCopySimulation.Rule;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.Set;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class LastCopySimulationTest {
    private static final long FIRST = Long.getLong("simulation.first", 1);
    private static final long SEEDS = Long.getLong("simulation.seeds", 2000);

    @Test
    void noKeyIsLostAndNoRollbackIsUndone() {
        Set<String> reached = new HashSet<>();
        for (long seed = FIRST; seed < FIRST + SEEDS; seed++) {
            LastCopySimulation history = new LastCopySimulation(seed, EnumSet.allOf(Rule.class));
            assertThatCode(history::run).as("seed %d", seed).doesNotThrowAnyException();
            reached.addAll(history.reached);
        }
        assertThat(reached).contains("migrate", "cleanup", "rollback", "abort", "recover");
    }

    @ParameterizedTest
    @EnumSource
    void takingOutARuleBreaksAPromise(Rule missing) {
        assertThatThrownBy(() -> LongStream.rangeClosed(1, 2000)
                        .forEach(seed -> new LastCopySimulation(seed, EnumSet.complementOf(EnumSet.of(missing))).run()))
                .isInstanceOf(LastCopySimulation.Violation.class);
    }
}
