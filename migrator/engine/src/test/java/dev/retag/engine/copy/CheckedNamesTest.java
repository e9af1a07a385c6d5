package dev.retag.engine.copy;

import static org.assertj.core.api.Assertions.assertThat;

import dev.retag.client.names.Key;
import dev.retag.client.names.Mapping;
import dev.retag.client.names.Rule;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class CheckedNamesTest {
    private static final Side OLD = new Side(
            null,
            Mapping.of(
                    List.of(), List.of(new Rule("{t}:a:<id*>", "{t:a:<id>}"), new Rule("{t}:b:<id*>", "{t:b:<id>}"))),
            false);
    private static final int PAGE = 100;

    private final List<Key> names = names();

    @Test
    void eachWindowHoldsExactlyTheNamesUpToItsPosition() {
        CheckedNames checked = new CheckedNames(OLD, 1_000);

        list(checked, names);

        assertThat(checked.end()).isEqualTo("" + names.size());
        assertThat(replay(checked)).isEqualTo(names.size());
    }

    @Test
    void pastItsMemoryItKeepsAStartOfTheListingAndSaysWhereThatEnds() {
        CheckedNames checked = new CheckedNames(OLD, 1_000, 50_000);

        list(checked, names);

        int end = Integer.parseInt(checked.end());
        assertThat(end).isBetween(2_000, 4_000);
        assertThat(replay(checked)).isEqualTo(end);
    }

    @Test
    void aListingThatStartsOverLeavesNothingOfTheFirst() {
        CheckedNames checked = new CheckedNames(OLD, 1_000);
        list(checked, names.subList(5_000, 9_000));

        list(checked, names);

        assertThat(replay(checked)).isEqualTo(names.size());
    }

    private static void list(CheckedNames checked, List<Key> listed) {
        checked.begin();
        for (int end = PAGE; end <= listed.size(); end += PAGE) {
            String position = "" + end;
            listed.subList(end - PAGE, end)
                    .forEach(name -> checked.moving(name, OLD.mapping().forward(name)));
            checked.pageEnded(() -> position, false);
        }
        checked.pageEnded(() -> "" + listed.size(), true);
    }

    /** Asserts each window's names, and returns the last position. */
    private int replay(CheckedNames checked) {
        int from = 0;
        for (Walk.Listed listed = checked.take(); listed != null; listed = checked.take()) {
            int to = Integer.parseInt(listed.position());
            assertThat(listed.window().take(Integer.MAX_VALUE, Integer.MAX_VALUE).stream()
                            .sorted()
                            .toList())
                    .isEqualTo(names.subList(from, to).stream().sorted().toList());
            from = to;
        }
        return from;
    }

    private static List<Key> names() {
        Random random = new Random(1);
        return IntStream.range(0, 10_500)
                .mapToObj(n -> {
                    byte[] name = new byte[16 + random.nextInt(40)];
                    random.nextBytes(name);
                    System.arraycopy(Key.of(n % 2 == 0 ? "{t}:a:" : "{t}:b:").bytes(), 0, name, 0, 6);
                    return Key.of(name);
                })
                .toList();
    }
}
