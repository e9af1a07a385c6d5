package dev.retag.client;

import dev.retag.client.names.Key;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Runs operations under the live names of their keys. Keys are always given by their <em>old</em> names. Thread-safe.
 *
 * <p>Every method waits while one of its keys is held. It fails with {@link GateException} if the operation could not
 * start, and with {@link InDoubtException} if it ran but may have used stale names.
 */
public sealed class Router permits Gate {
    private final GateAdmission admission;
    private final @Nullable Object outer;

    Router(GateAdmission admission, @Nullable Object outer) {
        this.admission = admission;
        this.outer = outer;
    }

    /** Starts an operation on all of these keys at once. Use it in a try-with-resources statement. */
    public Route enter(String... keys) {
        return admission.enter(keys(keys), outer);
    }

    /** As {@link #enter(String...)}, for binary names. */
    public Route enter(byte[]... keys) {
        return admission.enter(keys(keys), outer);
    }

    /** Runs a blocking operation on one key, passing it the live name. */
    public <T extends @Nullable Object> T call(String key, Function<String, T> operation) {
        admission.requireOneCluster();
        try (Route route = enter(key)) {
            return operation.apply(route.name());
        }
    }

    /** As {@link #call(String, Function)}, for a binary name. */
    public <T extends @Nullable Object> T call(byte[] key, Function<byte[], T> operation) {
        admission.requireOneCluster();
        try (Route route = enter(key)) {
            return operation.apply(route.bytes(0));
        }
    }

    /**
     * Runs an operation that lasts until its stage completes. It never blocks: an operation that must wait is started
     * later on a thread of the library, in the order of the calls on each key, so {@code operation} must not block.
     */
    public <T extends @Nullable Object> CompletionStage<T> callAsync(
            String key, Function<String, ? extends CompletionStage<T>> operation) {
        admission.requireOneCluster();
        return callAsync(new String[] {key}, route -> operation.apply(route.name()));
    }

    /** As {@link #callAsync(String, Function)}, for a binary name. */
    public <T extends @Nullable Object> CompletionStage<T> callAsync(
            byte[] key, Function<byte[], ? extends CompletionStage<T>> operation) {
        admission.requireOneCluster();
        return callAsync(new byte[][] {key}, route -> operation.apply(route.bytes(0)));
    }

    /** As {@link #callAsync(String, Function)}, for several keys. The route closes when the stage completes. */
    public <T extends @Nullable Object> CompletionStage<T> callAsync(
            String[] keys, Function<Route, ? extends CompletionStage<T>> operation) {
        return new AsyncCall<T>(admission, keys(keys), outer, operation).submit();
    }

    /** As {@link #callAsync(String[], Function)}, for binary names. */
    public <T extends @Nullable Object> CompletionStage<T> callAsync(
            byte[][] keys, Function<Route, ? extends CompletionStage<T>> operation) {
        return new AsyncCall<T>(admission, keys(keys), outer, operation).submit();
    }

    private static Key[] keys(String[] names) {
        Key[] keys = new Key[names.length];
        for (int i = 0; i < keys.length; i++) {
            keys[i] = Key.of(names[i]);
        }
        return keys;
    }

    /** Copies the names, because a drain reads them later and callers reuse buffers. */
    private static Key[] keys(byte[][] names) {
        Key[] keys = new Key[names.length];
        for (int i = 0; i < keys.length; i++) {
            keys[i] = Key.of(names[i].clone());
        }
        return keys;
    }
}
