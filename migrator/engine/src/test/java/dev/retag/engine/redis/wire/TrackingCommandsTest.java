package dev.retag.engine.redis.wire;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class TrackingCommandsTest {
    @Test
    void theEmptyPrefixCoversAllOthers() {
        assertThat(merge(List.of("b", "", "a"))).containsExactly("");
    }

    @Test
    void mergedPrefixesAreExactlyThoseThatNoOtherCovers() {
        Random random = new Random(1);
        for (int round = 0; round < 500; round++) {
            List<String> prefixes = Stream.generate(() -> random.ints(1 + random.nextInt(4), 0, 3)
                            .mapToObj(letter -> List.of("a", "b", "é").get(letter))
                            .collect(Collectors.joining()))
                    .limit(6)
                    .toList();

            assertThat(merge(prefixes))
                    .containsExactlyInAnyOrderElementsOf(prefixes.stream()
                            .distinct()
                            .filter(prefix -> prefixes.stream()
                                    .noneMatch(other -> !other.equals(prefix) && prefix.startsWith(other)))
                            .toList());
        }
    }

    private static List<String> merge(List<String> prefixes) {
        return TrackingCommands.merge(
                        prefixes.stream().map(prefix -> prefix.getBytes(UTF_8)).toList())
                .stream()
                .map(prefix -> new String(prefix, UTF_8))
                .toList();
    }
}
