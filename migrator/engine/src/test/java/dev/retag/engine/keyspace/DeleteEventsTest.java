package dev.retag.engine.keyspace;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DeleteEventsTest {
    @ParameterizedTest
    @CsvSource({"'', true", "xE, true", "gx, true", "A, true", "gE, false", "gxK, false", "AKE, false"})
    void aDeleteIsSilentUnlessGenericEventsGoToSomeChannel(String flags, boolean silent) {
        assertThat(DeleteEvents.isSilent(flags)).isEqualTo(silent);
    }
}
