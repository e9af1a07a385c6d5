package dev.retag.engine.redis.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.retag.engine.redis.cluster.Protection.Excused;
import dev.retag.engine.redis.wire.ServerInfo;
import dev.retag.engine.redis.wire.ServerNode;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ProtectionTest {
    private static final Map<String, String> TRAITS = Map.of(
            "plain", "",
            "replica", "",
            "aof", "aof_enabled=1 aof_last_write_status=ok",
            "points", "save=3600",
            "saved", "rdb_saves=1",
            "just-saved", "rdb_saves=1 rdb_last_save_time=999",
            "synced", "sync_full=1",
            "allkeys", "maxmemory=9 maxmemory_policy=allkeys-lru",
            "volatile", "maxmemory=9 maxmemory_policy=volatile-ttl",
            "unlimited", "maxmemory=0");

    private static Protection.Primary primary(String traits) {
        Map<String, String> fields =
                new HashMap<>(Map.of("rdb_saves", "0", "rdb_last_save_time", "100", "server_time_usec", "1000000000"));
        Stream.of(traits.split(" "))
                .flatMap(trait -> Stream.of(TRAITS.get(trait).split(" ")))
                .filter(pair -> !pair.isEmpty())
                .map(pair -> pair.split("=", -1))
                .forEach(pair -> fields.put(pair[0], pair[1]));
        return new Protection.Primary(
                new ServerNode("", "a", 1), traits.contains("replica"), new ServerInfo(fields), fields);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', nullValues = "-", useHeadersInDisplayName = true, textBlock = """
            source               | target                    | finding      | waits for
            replica points saved | replica points            | -            | BGSAVE
            replica points saved | replica points saved      | -            | BGSAVE
            replica points saved | replica points just-saved | -            | -
            replica points saved | replica                   | no snapshots | BGSAVE
            replica saved        | replica                   | no snapshots | BGSAVE
            replica saved synced | replica                   | -            | -
            replica aof          | replica                   | no AOF       | BGSAVE
            replica aof          | replica aof               | -            | -
            replica              | aof                       | no replica   | replica
            plain                | allkeys                   | allkeys-lru  | maxmemory-policy
            plain                | volatile                  | volatile-ttl | maxmemory-policy
            volatile             | allkeys                   | allkeys-lru  | maxmemory-policy
            allkeys unlimited    | allkeys                   | allkeys-lru  | maxmemory-policy
            allkeys              | volatile                  | -            | -
            plain                | allkeys unlimited         | -            | -
            """)
    void aTargetMustKeepWhatItsSourceWouldHave(String source, String target, String finding, String wait) {
        Protection before = primary(source).protection();

        expect(before.lackedBy(primary(target)), finding);
        expect(before.reasonToWait(primary(target), 5_000, Excused.NOTHING), wait);
    }

    @Test
    void anAcceptedWeakTargetIsWaitedForOnlyIfItWillSave() {
        Protection before = primary("replica points saved").protection();

        assertThat(before.reasonToWait(primary("allkeys"), 5_000, Excused.NO_SAVE_POINTS))
                .isEmpty();
        assertThat(before.reasonToWait(primary("points"), 5_000, Excused.NO_SAVE_POINTS))
                .isPresent();
    }

    private static void expect(Optional<String> said, String words) {
        if (words == null) {
            assertThat(said).isEmpty();
        } else {
            assertThat(said).get().asString().contains(words);
        }
    }
}
