package dev.retag.engine.redis.feed;

import static org.assertj.core.api.Assertions.assertThat;

import dev.retag.client.names.Key;
import dev.retag.engine.redis.cluster.KeyPages;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ReplayTest {
    private static final int PAGES = 5;
    private static final List<Key> NAMES =
            IntStream.range(0, PAGES).mapToObj(n -> Key.of("order:" + n)).toList();

    private final PackedPages pages = new PackedPages(1 << 20);
    private final List<Key> scannedAgain = new ArrayList<>();

    @ParameterizedTest
    @ValueSource(ints = {0, 1, PAGES - 1, PAGES})
    void pagesThatGoWhileTheyAreReadAreScannedAgain(int pagesRead) {
        record(0, PAGES);
        KeyPages replay = replay();
        List<Key> listed = new ArrayList<>();
        for (int page = 0; page < pagesRead; page++) {
            listed.addAll(replay.next());
        }

        pages.drop();
        listed.addAll(restOf(replay));

        assertThat(listed).isEqualTo(NAMES);
        assertThat(scannedAgain).isEqualTo(NAMES.subList(pagesRead, PAGES));
    }

    @Test
    void pagesThatGoWhileTheyAreRecordedLeaveNoGap() {
        record(0, 2);
        pages.drop();
        record(2, PAGES);

        assertThat(restOf(replay())).isEqualTo(NAMES);
    }

    @Test
    void aSecondListingAfterAnUnfinishedOneHasEveryName() {
        record(0, PAGES);
        try (KeyPages first = replay()) {
            assertThat(first.next()).containsExactly(NAMES.get(0));
        }

        assertThat(restOf(replay())).isEqualTo(NAMES);
    }

    private void record(int from, int until) {
        for (int page = from; page < until; page++) {
            pages.add(List.of(NAMES.get(page)), Integer.toString(page + 1));
        }
    }

    private KeyPages replay() {
        return new Replay(Set.of(), pages, Scan::new);
    }

    private static List<Key> restOf(KeyPages listing) {
        List<Key> names = new ArrayList<>();
        for (List<Key> page = listing.next(); page != null; page = listing.next()) {
            names.addAll(page);
        }
        return names;
    }

    /** Has one name a page. Its position is the number of pages behind it. */
    private final class Scan implements KeyPages {
        private int behind;

        Scan(String position) {
            behind = position.isEmpty() ? 0 : Integer.parseInt(position);
        }

        @Override
        public boolean resumed() {
            return true;
        }

        @Override
        public List<Key> next() {
            if (behind == PAGES) {
                return null;
            }
            Key name = NAMES.get(behind++);
            scannedAgain.add(name);
            return new ArrayList<>(List.of(name));
        }

        @Override
        public String position() {
            return Integer.toString(behind);
        }

        @Override
        public void close() {}
    }
}
