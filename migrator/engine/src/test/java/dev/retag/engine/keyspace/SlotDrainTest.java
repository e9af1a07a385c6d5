package dev.retag.engine.keyspace;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.retag.client.names.Key;
import dev.retag.engine.redis.wire.Replies;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class SlotDrainTest {
    private final Set<Key> slot = new LinkedHashSet<>();
    private final List<Key> handedOver = new ArrayList<>();
    private long namesListed;

    private final SlotDrain drain = new SlotDrain(
            commands -> {
                int count = Integer.parseInt(new String(commands.get(0).word(3), UTF_8));
                List<String> names =
                        slot.stream().limit(count).map(Key::toString).toList();
                namesListed += names.size();
                return List.of(Replies.of(names));
            },
            0);

    private void fill(int keys, int everyNthStays) {
        IntStream.range(0, keys).forEach(i -> slot.add(Key.of((i % everyNthStays == 0 ? "stay:" : "move:") + i)));
    }

    private boolean delete(List<Key> page) {
        handedOver.addAll(page);
        int before = slot.size();
        page.stream().filter(key -> key.toString().startsWith("move:")).forEach(slot::remove);
        return slot.size() < before;
    }

    @Test
    void handsOverEachKeyOnce() {
        fill(50_000, 100);
        Set<Key> all = Set.copyOf(slot);

        assertThat(drain.each(() -> 4_000, this::delete)).isTrue();

        assertThat(handedOver).hasSameSizeAs(all);
        assertThat(new HashSet<>(handedOver).equals(all)).isTrue();
        assertThat(namesListed).isLessThan(2L * all.size());
    }

    @Test
    void leavesASlotToAScanOnceManyOfItsKeysStay() {
        fill(50_000, 2);

        assertThat(drain.each(() -> 4_000, this::delete)).isFalse();

        assertThat(namesListed).isLessThan(50_000);
    }
}
