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
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SlotDrainTest {
    private final Set<Key> slot = new LinkedHashSet<>();
    private final List<Key> handedOver = new ArrayList<>();
    private List<Key> underWay = List.of();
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

    /** Finishes the page before, and this share of the new one, before the next listing. */
    private boolean delete(List<Key> page, int percentAtOnce) {
        handedOver.addAll(page);
        underWay.forEach(slot::remove);
        underWay =
                page.stream().filter(key -> key.toString().startsWith("move:")).toList();
        underWay.subList(0, underWay.size() * percentAtOnce / 100).forEach(slot::remove);
        return !underWay.isEmpty();
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 50, 100})
    void handsOverEachKeyOnceHoweverFarTheLastPageHasCome(int percentAtOnce) {
        fill(50_000, 100);
        Set<Key> all = Set.copyOf(slot);

        assertThat(drain.each(() -> 4_000, page -> delete(page, percentAtOnce))).isTrue();

        assertThat(handedOver).hasSameSizeAs(all);
        assertThat(new HashSet<>(handedOver).equals(all)).isTrue();
        assertThat(namesListed).isLessThan(3L * all.size());
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 100})
    void leavesASlotToAScanOnceManyOfItsKeysStay(int percentAtOnce) {
        fill(50_000, 2);

        assertThat(drain.each(() -> 4_000, page -> delete(page, percentAtOnce))).isFalse();

        assertThat(namesListed).isLessThan(50_000);
    }
}
