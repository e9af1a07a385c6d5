package dev.retag.engine.redis.feed;

import static org.assertj.core.api.Assertions.assertThat;

import dev.retag.client.names.Key;
import dev.retag.engine.redis.feed.PackedPages.Page;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class PackedPagesTest {
    private static final int[] LENGTHS = {0, 1, 20, 127, 128, 255, 256, 257, 16_383, 16_384};

    @Test
    void pagesComeBackInOrderAndWithNoGapUntilTheRoomEnds() {
        for (int seed = 0; seed < 50; seed++) {
            Random random = new Random(seed);
            PackedPages packed = new PackedPages(400_000);
            List<Page> given = IntStream.range(0, 100)
                    .mapToObj(n -> new Page(names(random), "after " + n))
                    .toList();
            given.forEach(page -> packed.add(page.names(), page.position()));

            List<Page> kept = takeAll(packed);

            assertThat(kept).as("seed " + seed).hasSizeBetween(5, 99).isEqualTo(given.subList(0, kept.size()));
        }
    }

    @Test
    void likeNamesTakeAFewBytesEach() {
        Random random = new Random(1);
        PackedPages packed = new PackedPages(1_000_000);
        for (int page = 0; page < 50; page++) {
            packed.add(
                    random.ints(2_000, 0, 2_500_000)
                            .mapToObj(order -> Key.of("{tenant:42}:order:" + order + ":items"))
                            .toList(),
                    "");
        }

        assertThat(takeAll(packed)).hasSize(50);
    }

    private static List<Page> takeAll(PackedPages packed) {
        return Stream.generate(packed::take).takeWhile(Objects::nonNull).toList();
    }

    /** Each keeps a start of the one before, from none to all of it, and goes on with any bytes. */
    private static List<Key> names(Random random) {
        List<Key> names = new ArrayList<>();
        byte[] name = new byte[0];
        for (int left = random.nextInt(8); left > 0; left--) {
            int shared = Math.min(name.length, LENGTHS[random.nextInt(LENGTHS.length)]);
            byte[] rest = new byte[LENGTHS[random.nextInt(LENGTHS.length)]];
            random.nextBytes(rest);
            name = Arrays.copyOf(name, shared + rest.length);
            System.arraycopy(rest, 0, name, shared, rest.length);
            names.add(Key.of(name));
        }
        return names;
    }
}
