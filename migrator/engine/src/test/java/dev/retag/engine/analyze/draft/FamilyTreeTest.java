package dev.retag.engine.analyze.draft;

import static dev.retag.engine.analyze.draft.Keyspace.word;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import dev.retag.client.names.Key;
import dev.retag.engine.analyze.draft.family.FamilyTree;
import dev.retag.engine.analyze.draft.family.KeyTally;
import dev.retag.engine.redis.cluster.KeyStats;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

class FamilyTreeTest {
    private final Random random = new Random(7);

    @Test
    void numbersUuidsAndHexInOnePlaceMakeOneFamily() {
        Keyspace keys = new Keyspace()
                .with(3, n -> "{t}:order:" + n + ":items")
                .with(3, n -> "{t}:order:" + new UUID(random.nextLong(), random.nextLong()) + ":items")
                .with(3, n -> "{t}:order:" + Long.toHexString(random.nextLong()) + ":items")
                .with("{t}:order:a3f9:items", "{t}:order:sequence");

        assertThat(keys.families()).containsOnly(entry("{t}:order:<id>:items", 10L), entry("{t}:order:sequence", 1L));
    }

    @Test
    void aDigitInsideAWordIsNoId() {
        assertThat(new Keyspace().with(5, n -> "{t}:oauth2:v1:token_" + n).families())
                .containsOnlyKeys("{t}:oauth2:v1:token_<id>");
    }

    @Test
    void manyWordsInOnePlaceAreIdsButACommonWordAmongThemIsNot() {
        Keyspace keys =
                new Keyspace().with(1000, n -> "{t}:" + word(n) + ":profile").with(500, n -> "{t}:order:" + n);

        assertThat(keys.families()).containsOnly(entry("{t}:<id>:profile", 1000L), entry("{t}:order:<id>", 500L));
    }

    @Test
    void textBeforeTheTagOtherSeparatorsAndBinaryBytesAreKept() {
        Keyspace keys = new Keyspace()
                .with(2, n -> "lock:" + n + ":{t}:order")
                .with(3, n -> "{t}/order/" + n + "/items")
                .with(4, n -> "{t}:queue\\x06\\x16" + n)
                .with("{t}");

        assertThat(keys.families())
                .containsOnly(
                        entry("lock:<id>:{t}:order", 2L),
                        entry("{t}/order/<id>/items", 3L),
                        entry("{t}:queue\\x06\\x16<id>", 4L),
                        entry("{t}", 1L));
    }

    @Test
    void namesOfNoiseStayWithinBoundsAndEveryKeyIsCountedOnce() {
        Map<String, Long> families = new Keyspace()
                .with(
                        30_000,
                        n -> random.ints(random.nextInt(5), 0, 3)
                                        .mapToObj(w -> word(w) + ":")
                                        .collect(Collectors.joining())
                                + "{t}"
                                + random.ints(random.nextInt(20), 0, 4)
                                        .mapToObj(w -> w == 0 ? ":" : ":" + word(w))
                                        .collect(Collectors.joining()))
                .families();

        assertThat(families).hasSizeLessThan(2100);
        assertThat(families.values().stream().mapToLong(n -> n).sum()).isEqualTo(30_000);
    }

    @Test
    void aFamilyScalesItsSampleUpToItsExactCount() {
        FamilyTree tree = new FamilyTree();
        tree.add(Key.of("{t}:a:1"), new KeyStats("hash", 100, true));
        tree.add(Key.of("{t}:a:2"), new KeyStats("list", 200, false));
        tree.add(Key.of("{t}:a:3"), new KeyStats("list", 300, false));
        tree.add(Key.of("{t}:a:4"), null);

        KeyTally tally = tree.families().get(0).tally();
        assertThat(tally.keys()).isEqualTo(4);
        assertThat(tally.bytes()).isEqualTo(800);
        assertThat(tally.types()).containsExactly("list", "hash");
        assertThat(tally.neverExpires()).isEqualTo(2 / 3.0);
    }
}
