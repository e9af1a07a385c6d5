package dev.retag.engine.keyspace;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.retag.client.names.Key;
import dev.retag.engine.redis.wire.Replies;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SlotDrainTest {
    private final Set<Key> slot = new LinkedHashSet<>();
    private final List<Key> handedOver = new ArrayList<>();
    private long namesListed;
    private int longestReply;

    private final SlotDrain drain = new SlotDrain(
            commands -> {
                int count = Integer.parseInt(new String(commands.get(0).word(3), UTF_8));
                List<String> names =
                        slot.stream().limit(count).map(Key::toString).toList();
                namesListed += names.size();
                longestReply = Math.max(longestReply, names.size());
                return List.of(Replies.of(names));
            },
            0);

    private void fill(int keys, int everyNthStays) {
        IntStream.range(0, keys).forEach(i -> slot.add(Key.of((i % everyNthStays == 0 ? "stay:" : "move:") + i)));
    }

    /** Finishes a page only once this many later pages have been started, or when it is awaited. */
    private final class LateDeleter implements SlotDrain.Deleter {
        private final Deque<List<Key>> pages = new ArrayDeque<>();
        private final int lag;

        LateDeleter(int lag) {
            this.lag = lag;
        }

        @Override
        public boolean start(List<Key> page) {
            handedOver.addAll(page);
            List<Key> moving = page.stream()
                    .filter(key -> key.toString().startsWith("move:"))
                    .toList();
            pages.add(moving);
            finishAllBut(lag);
            return !moving.isEmpty();
        }

        @Override
        public int underWay() {
            return pages.stream().mapToInt(List::size).sum();
        }

        @Override
        public void await() {
            finishAllBut(0);
        }

        private void finishAllBut(int latest) {
            while (pages.size() > latest) {
                pages.remove().forEach(slot::remove);
            }
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2})
    void handsOverEachKeyOnceWhileEarlierPagesAreBeingDeleted(int lag) {
        fill(50_000, 100);
        Set<Key> all = Set.copyOf(slot);

        assertThat(drain.each(() -> 4_000, new LateDeleter(lag))).isTrue();

        assertThat(handedOver).hasSameSizeAs(all);
        assertThat(new HashSet<>(handedOver).equals(all)).isTrue();
        assertThat(namesListed).isLessThan((lag == 0 ? 2L : 4L) * all.size());
    }

    @Test
    void waitsForStalledDeletesInsteadOfAskingForEverLongerReplies() {
        fill(50_000, 100);

        assertThat(drain.each(() -> 4_000, new LateDeleter(Integer.MAX_VALUE))).isTrue();

        assertThat(handedOver).hasSize(50_000);
        assertThat(longestReply).isLessThan(13_000);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, Integer.MAX_VALUE})
    void leavesASlotToAScanOnceManyOfItsKeysStay(int lag) {
        fill(50_000, 2);

        assertThat(drain.each(() -> 4_000, new LateDeleter(lag))).isFalse();

        assertThat(namesListed).isLessThan(lag == 0 ? 50_000 : 100_000);
    }
}
