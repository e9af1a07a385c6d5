package dev.retag.cli.local;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class PortsTest {
    /** Among 400 random draws from 10,000, some two are all but certain to be the same. */
    @Test
    void twoClustersNeverGetTheSamePortThoughNoServerListensYet() {
        try (Ports one = new Ports();
                Ports other = new Ports()) {
            assertThat(IntStream.range(0, 400).map(i -> (i % 2 == 0 ? one : other).claim()))
                    .doesNotHaveDuplicates();
        }
    }
}
