package dev.retag.engine.redis.feed;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.retag.client.names.Key;
import dev.retag.engine.redis.wire.TransientFault;
import org.junit.jupiter.api.Test;

class WrittenNamesTest {
    private static final String LONG = "x".repeat(100_000);

    private final WrittenNames written = new WrittenNames(name -> name.bytes()[0] == 'x');

    @Test
    void repeatsAndOtherNamesTakeNoRoom() {
        for (int n = 0; n < 200; n++) {
            written.add(Key.of(LONG));
            written.add(Key.of(n + LONG));
        }

        assertThat(written.take()).containsExactly(Key.of(LONG));
    }

    @Test
    void tooManyAreNotPassedOffAsAll() {
        for (int n = 0; n < 200; n++) {
            written.add(Key.of(LONG + n));
        }

        assertThatThrownBy(written::take).isInstanceOf(TransientFault.class);
    }
}
