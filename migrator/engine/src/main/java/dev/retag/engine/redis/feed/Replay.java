package dev.retag.engine.redis.feed;

import dev.retag.client.names.Key;
import dev.retag.engine.redis.cluster.KeyPages;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A {@link RecordedScan} as a listing: the names that were written, the pages that were kept, and a scan for the rest. */
final class Replay implements KeyPages {
    private static final int WRITTEN_A_PAGE = 500;

    private final Set<Key> written;
    private final Iterator<Key> unlisted;
    private final PackedPages pages;
    private final Function<String, KeyPages> scanFrom;
    private String position = "";
    private @Nullable KeyPages rest;

    Replay(Set<Key> written, PackedPages pages, Function<String, KeyPages> scanFrom) {
        this.written = written;
        this.unlisted = written.iterator();
        this.pages = pages;
        this.scanFrom = scanFrom;
    }

    @Override
    public boolean resumed() {
        return false;
    }

    @Override
    public @Nullable List<Key> next() {
        if (unlisted.hasNext()) {
            List<Key> names = new ArrayList<>();
            while (unlisted.hasNext() && names.size() < WRITTEN_A_PAGE) {
                names.add(unlisted.next());
            }
            return names;
        }
        List<Key> names = nextScanned();
        if (names != null && !written.isEmpty()) {
            names.removeIf(written::contains);
        }
        return names;
    }

    private @Nullable List<Key> nextScanned() {
        PackedPages.Page page = pages.take();
        if (page != null) {
            position = page.position();
            return page.names();
        }
        if (rest == null) {
            rest = scanFrom.apply(position);
        }
        return rest.next();
    }

    @Override
    public String position() {
        return rest == null ? position : rest.position();
    }

    @Override
    public void close() {
        // A second listing must not take the pages that this one has left for all of them.
        pages.drop();
        if (rest != null) {
            rest.close();
        }
    }
}
