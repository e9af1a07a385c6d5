package dev.retag.engine.value.types;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class PageSizeTest {
    private final PageSize size = new PageSize();

    @Test
    void pagesOfSmallElementsGrowFastAndThenOnlyDouble() {
        List<Integer> counts = new ArrayList<>();
        for (int page = 0; page < 8; page++) {
            counts.add(size.count());
            size.saw(size.count(), 10L * size.count());
        }
        assertThat(counts).containsExactly(1, 4, 16, 64, 128, 256, 500, 500);
    }

    @Test
    void aPageOfLargeElementsShrinksTheNextAtOnce() {
        size.startFull();
        size.saw(500, 5_000);
        size.saw(500, 500L * 60_000);
        assertThat(size.count()).isEqualTo(4);
    }
}
