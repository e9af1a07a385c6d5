package dev.retag.engine.sync;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.retag.client.names.Key;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class OwnWriteFilterTest {
    private static final Key A = Key.of("a");
    private static final Key B = Key.of("b");

    private final OwnWriteFilter filter = new OwnWriteFilter();
    private final List<Boolean> dropped = new ArrayList<>();

    @Test
    void onlyTheFirstReportOfEachWrittenNameIsDropped() {
        filter.dropDuring(List.of(A), () -> report(B, A, A), () -> report(B));

        assertThat(dropped).containsExactly(false, true, false);
    }

    @Test
    void theBarrierCollectsReportsThatAreStillOnTheirWay() {
        filter.dropDuring(List.of(A, B), () -> report(A), () -> report(B));

        assertThat(dropped).containsExactly(true, true);
    }

    @Test
    void nothingIsDroppedOnceTheWriteHasReturnedEvenIfNoReportCame() {
        filter.dropDuring(List.of(A, B), () -> report(A), () -> {});

        assertThat(filter.drops(B)).isFalse();
    }

    @Test
    void nothingIsDroppedAfterAWriteThatFailed() {
        Supplier<Boolean> failing = () -> {
            throw new IllegalStateException();
        };

        assertThatIllegalStateException().isThrownBy(() -> filter.dropDuring(List.of(A), failing, () -> {}));

        assertThat(filter.drops(A)).isFalse();
    }

    private boolean report(Key... names) {
        return dropped.addAll(Stream.of(names).map(filter::drops).toList());
    }
}
