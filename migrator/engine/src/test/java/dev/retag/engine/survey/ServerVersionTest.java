package dev.retag.engine.survey;

import static org.assertj.core.api.Assertions.assertThat;

import dev.retag.engine.redis.wire.ServerInfo;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ServerVersionTest {
    @Test
    void releasesThatWriteOneFormatMayBeMixed() {
        assertThat(redis("6.0.20")).isEqualTo(redis("6.2.6"));
        assertThat(redis("7.4.7")).isEqualTo(redis("8.2.0"));
        assertThat(redis("7.2.4")).isEqualTo(valkey("8.1.0"));
        assertThat(redis("11.2.0")).isEqualTo(redis("11.2.9"));
    }

    @Test
    void everyOtherPairDiffers() {
        assertThat(Stream.of(
                        redis("6.2.6"),
                        redis("7.0.15"),
                        redis("7.2.4"),
                        redis("7.4.7"),
                        redis("8.8.0"),
                        redis("11.2.0"),
                        valkey("9.1.0"),
                        valkey("11.2.0")))
                .doesNotHaveDuplicates();
    }

    private static String redis(String version) {
        return ServerVersion.of(new ServerInfo(Map.of("redis_version", version)))
                .payloadFormat();
    }

    private static String valkey(String version) {
        return ServerVersion.of(new ServerInfo(Map.of("redis_version", "7.2.4", "valkey_version", version)))
                .payloadFormat();
    }
}
