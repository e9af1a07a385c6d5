package dev.retag.engine.keyspace;

import static org.assertj.core.api.Assertions.assertThat;

import dev.retag.client.names.Key;
import dev.retag.client.names.Mapping;
import dev.retag.client.names.Rule;
import dev.retag.engine.state.Receipts;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class NameWindowTest {
    private static final Namespace OLD =
            new Namespace(null, Mapping.of(List.of(), List.of(new Rule("{t}:<id>:<rest*>", "{t:<id>}:<rest>"))), false);

    private final NameWindow window = new NameWindow(OLD);

    @Test
    void everyNameComesOutOnceGroupedByTargetSlotAndOrderedByReceipt() {
        Random random = new Random(1);
        List<Key> names = IntStream.range(0, 5000)
                .mapToObj(n -> Key.parse("{t}:" + random.nextInt(300) + ":\\xff" + "x".repeat(random.nextInt(200)) + n))
                .toList();
        names.forEach(this::add);
        names.subList(0, 500).forEach(this::add);
        window.sort();

        List<Key> taken = new ArrayList<>();
        for (List<Key> batch = window.take(7, 1 << 20); !batch.isEmpty(); batch = window.take(7, 1 << 20)) {
            assertThat(batch).hasSizeLessThanOrEqualTo(7);
            taken.addAll(batch);
        }

        assertThat(taken).hasSameSizeAs(names);
        assertThat(Set.copyOf(taken)).isEqualTo(Set.copyOf(names));
        assertThat(taken.stream().map(OLD.mapping()::forward).toList())
                .isSortedAccordingTo(Comparator.comparingInt((Key name) -> Integer.reverse(name.slot() / 16) >>> 18)
                        .thenComparingInt(Key::slot)
                        .thenComparingInt(Receipts::order));
    }

    @Test
    void itIsFullAtTheGivenCount() {
        add(Key.of("{t}:1:a"));
        add(Key.of("{t}:1:b"));

        assertThat(window.isFull(3)).isFalse();
        assertThat(window.isFull(2)).isTrue();
    }

    @Test
    void longNamesFillItBeforeTheCountDoes() {
        int added = 0;
        while (!window.isFull(1000)) {
            add(Key.of("{t}:" + added++ + ":" + "x".repeat(1 << 20)));
        }

        assertThat(added).isEqualTo(24);
    }

    @Test
    void longNamesFillABatchBeforeTheCountDoes() {
        IntStream.range(0, 100).forEach(n -> add(Key.of("{t}:" + n + ":" + "x".repeat(1000))));
        window.sort();

        assertThat(window.take(100, 10_000)).hasSize(10);
    }

    private void add(Key name) {
        NamePair pair = OLD.pairOf(name);
        window.add(pair);
    }
}
