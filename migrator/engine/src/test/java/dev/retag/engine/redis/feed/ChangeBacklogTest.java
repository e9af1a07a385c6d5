package dev.retag.engine.redis.feed;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.retag.engine.redis.wire.TransientFault;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ChangeBacklogTest {
    private final ChangeBacklog<String> backlog = new ChangeBacklog<>(100, String::length);

    @Test
    void aKeyWaitsOnce() {
        backlog.add("a");
        backlog.add("a");
        backlog.add("b");

        assertThat(backlog.size()).isEqualTo(2);
        assertThat(backlog.take()).containsOnly("a", "b");
        assertThat(backlog.take()).isEmpty();
        assertThat(backlog.lagMs()).isZero();
    }

    @ParameterizedTest
    @CsvSource({"101, 0", "17, 1000"})
    void tooManyKeysOrBytesMakeItVoidForGoodRatherThanShort(int keys, int nameLength) {
        add(keys, nameLength);
        assertThatThrownBy(backlog::take).isInstanceOf(TransientFault.class);

        backlog.add("later");

        assertThat(backlog.size()).isZero();
        assertThat(backlog.isFilling()).isTrue();
        assertThatThrownBy(backlog::take).isInstanceOf(TransientFault.class);
    }

    @ParameterizedTest
    @CsvSource({"5, 0, false", "6, 0, true", "1, 1000, true"})
    void itAsksToBeDrainedLongBeforeItIsFull(int keys, int nameLength, boolean filling) {
        add(keys, nameLength);

        assertThat(backlog.isFilling()).isEqualTo(filling);
        assertThat(backlog.take()).hasSize(keys);
        assertThat(backlog.isFilling()).isFalse();
    }

    @Test
    void neitherRepeatsNorKeysAlreadyTakenCountTowardsTheBound() {
        String hot = "x".repeat(1_000);
        for (int round = 0; round < 20; round++) {
            IntStream.range(0, 20).forEach(n -> backlog.add(hot));
            assertThat(backlog.take().size()).isOne();
        }
    }

    private void add(int keys, int nameLength) {
        IntStream.range(0, keys).forEach(n -> backlog.add("x".repeat(nameLength) + n));
    }
}
