package dev.retag.engine.state;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class PhaseTest {
    @Test
    void theStoredNamesAreFixed() {
        assertThat(Stream.of("new", "copying", "copied", "synced", "switched", "done")
                        .map(Phase::parse))
                .containsExactly(Phase.values());
        assertThat(Phase.values()).allMatch(phase -> Phase.parse(phase.toString()) == phase);
    }

    @Test
    void onlyACompleteCopyIsSwitchedAndOnlyASwitchedJobIsDone() {
        assertThat(before(Phase.SWITCHED)).containsExactly(Phase.COPIED, Phase.SYNCED);
        assertThat(before(Phase.DONE)).containsExactly(Phase.SWITCHED);
    }

    @Test
    void aRollbackIsPossibleUntilDoneWhichIsFinal() {
        assertThat(before(Phase.SYNCED)).containsExactly(Phase.NEW, Phase.COPYING, Phase.COPIED, Phase.SWITCHED);
        assertThat(Phase.values()).filteredOn(Phase.DONE::leadsTo).containsExactly(Phase.DONE);
    }

    @Test
    void aChangeOutsideTheTableIsNeverMade() {
        assertThatThrownBy(() -> new Change().phase(Phase.COPYING, Phase.SWITCHED))
                .hasMessageContaining("from copying to switched");
    }

    private static Stream<Phase> before(Phase next) {
        return Stream.of(Phase.values()).filter(phase -> phase != next && phase.leadsTo(next));
    }
}
