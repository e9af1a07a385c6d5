package dev.retag.engine.sync;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.retag.client.names.Key;
import dev.retag.engine.FakeClock;
import dev.retag.engine.keyspace.NamePair;
import dev.retag.engine.redis.wire.TransientFault;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ChangeBacklogTest {
    private final ChangeBacklog backlog = new ChangeBacklog(new FakeClock());

    @Test
    void aKeyWaitsOnce() {
        backlog.add(pair("a"));
        backlog.add(pair("a"));
        backlog.add(pair("b"));

        assertThat(backlog.size()).isEqualTo(2);
        assertThat(backlog.take()).containsOnly(pair("a"), pair("b"));
        assertThat(backlog.take()).isEmpty();
        assertThat(backlog.lagMs()).isZero();
    }

    @ParameterizedTest
    @CsvSource({"200001, 0", "17, 1000000"})
    void tooManyKeysOrBytesMakeItVoidForGoodRatherThanShort(int keys, int nameLength) {
        IntStream.range(0, keys).forEach(n -> backlog.add(pair("x".repeat(nameLength) + n)));
        assertThatThrownBy(backlog::take).isInstanceOf(TransientFault.class);

        backlog.add(pair("later"));

        assertThat(backlog.size()).isZero();
        assertThatThrownBy(backlog::take).isInstanceOf(TransientFault.class);
    }

    @Test
    void neitherRepeatsNorKeysAlreadyTakenCountTowardsTheBound() {
        NamePair hot = pair("x".repeat(1_000_000));
        for (int round = 0; round < 20; round++) {
            IntStream.range(0, 20).forEach(n -> backlog.add(hot));
            assertThat(backlog.take().size()).isOne();
        }
    }

    private static NamePair pair(String name) {
        return new NamePair(Key.of("old:" + name), Key.of("new:" + name));
    }
}
