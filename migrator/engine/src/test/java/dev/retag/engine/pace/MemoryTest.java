package dev.retag.engine.pace;

import static org.assertj.core.api.Assertions.assertThat;

import dev.retag.engine.redis.wire.ServerInfo;
import java.util.Map;
import org.junit.jupiter.api.Test;

class MemoryTest {
    private static boolean mayHaveEvicted(Map<String, String> fields) {
        return Memory.of(new ServerInfo(fields)).mayHaveEvicted(false);
    }

    @Test
    void aNodeWithNoLimitHasFourFifthsOfItsMachine() {
        Memory nearlyFull = Memory.of(new ServerInfo(
                Map.of("maxmemory", "0", "total_system_memory", "1000000000", "used_memory", "790000000")));

        assertThat(nearlyFull.headroom()).isEqualTo(10_000_000);
        assertThat(nearlyFull.room()).isZero();
    }

    @Test
    void onlyAFieldThatIsThereRulesEvictionOut() {
        assertThat(mayHaveEvicted(Map.of())).isTrue();
        assertThat(mayHaveEvicted(Map.of("maxmemory_policy", "allkeys-lru", "evicted_keys", "3")))
                .isTrue();
        assertThat(mayHaveEvicted(Map.of("maxmemory_policy", "allkeys-lru", "maxmemory", "9")))
                .isTrue();

        assertThat(mayHaveEvicted(Map.of("maxmemory", "0"))).isFalse();
        assertThat(mayHaveEvicted(Map.of("evicted_keys", "0"))).isFalse();
        assertThat(mayHaveEvicted(Map.of("maxmemory_policy", "noeviction"))).isFalse();
    }
}
