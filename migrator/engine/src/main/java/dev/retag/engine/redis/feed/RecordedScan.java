package dev.retag.engine.redis.feed;

import dev.retag.client.names.Key;
import dev.retag.client.names.SlotSet;
import dev.retag.engine.redis.cluster.Cluster;
import dev.retag.engine.redis.cluster.KeyPages;
import dev.retag.engine.redis.cluster.KeyScan;
import dev.retag.engine.redis.wire.ServerError;
import dev.retag.engine.redis.wire.TransientFault;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Lets one SCAN serve a later listing too. It keeps the scan's pages, and a feed that began before the scan names the
 * keys that were written since, so the two together miss no key that a new scan would find. If the feed may have missed
 * a write, the later listing scans for itself. This saves the source node about 1.3 microseconds a key. Used by one
 * thread.
 */
public final class RecordedScan implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(RecordedScan.class);
    private static final long MAX_BYTES = 64 << 20;
    private static final int MAX_WRITTEN_KEYS = 100_000;
    private static final List<byte[]> EVERY_NAME = List.of(new byte[0]);

    private record Recording(NameFeed feed, ChangeBacklog<Key> written, PackedPages pages) {}

    private @Nullable Recording recording;
    private boolean closed;

    /** One that is closed already. */
    public static RecordedScan none() {
        RecordedScan scan = new RecordedScan();
        scan.close();
        return scan;
    }

    /**
     * Comes before each attempt at the scan. It needs CLIENT TRACKING, and writes nothing to the servers.
     *
     * @param slots those of the scan, and of the later listing
     * @param needed the names that the later listing is for
     */
    public void begin(Cluster cluster, SlotSet slots, Predicate<Key> needed) {
        drop();
        if (closed) {
            return;
        }
        NameFeed feed = new NameFeed();
        ChangeBacklog<Key> written = new ChangeBacklog<>(MAX_WRITTEN_KEYS, Key::length);
        recording = new Recording(feed, written, new PackedPages(MAX_BYTES));
        try {
            feed.listen(cluster, feed.watchNodes(cluster, slots), EVERY_NAME, name -> {
                if (needed.test(name)) {
                    written.add(name);
                }
            });
        } catch (TransientFault | ServerError e) {
            LOG.debug("The copy will list the keys again: {}", e.getMessage());
            drop();
        }
    }

    /** Keeps the needed names of the scan's next page. */
    public void add(List<Key> names, String position) {
        if (recording != null) {
            recording.pages().add(names, position);
        }
    }

    /** Ends the feed. The result stands for one scan that begins now, from no position. */
    public KeyPages.Source replay() {
        if (recording == null) {
            return KeyScan::new;
        }
        try {
            recording.feed().prove();
            recording.feed().confirmNodes();
            PackedPages pages = recording.pages();
            Set<Key> written = recording.written().take();
            return (cluster, scope, position, pageKeys) ->
                    new Replay(written, pages, from -> new KeyScan(cluster, scope, from, pageKeys));
        } catch (TransientFault e) {
            LOG.debug("The copy lists the keys again: {}", e.getMessage());
            return KeyScan::new;
        } finally {
            close();
        }
    }

    /** Ends the feed and drops the pages. From then on it records nothing, and a replay is a new scan. */
    @Override
    public void close() {
        closed = true;
        drop();
    }

    private void drop() {
        if (recording != null) {
            recording.feed().close();
            recording = null;
        }
    }
}
