package dev.retag.engine.redis.cluster;

import dev.retag.client.names.Key;
import java.util.List;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;

/** Key names as SCAN gives them: every key that exists throughout at least once, and perhaps some that have gone. */
public interface KeyPages extends AutoCloseable {
    /** Begins a listing, with the arguments of a {@link KeyScan}. */
    interface Source {
        KeyPages open(Cluster cluster, KeyScan.Scope scope, String position, IntSupplier pageKeys);
    }

    /** Whether it goes on from the position that it was given. If not, it has started over. */
    boolean resumed();

    /** The next page, which may be empty, or null at the end. */
    @Nullable
    List<Key> next();

    /** Where a later scan can go on, after the pages returned so far. */
    String position();

    @Override
    void close();
}
