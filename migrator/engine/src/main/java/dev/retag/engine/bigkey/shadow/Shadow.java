package dev.retag.engine.bigkey.shadow;

import dev.retag.engine.bigkey.monitor.ShadowLost;
import dev.retag.engine.redis.wire.ServerError;
import dev.retag.engine.value.format.Fingerprint;
import dev.retag.engine.value.types.Chunks;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A copy of a big key under a temporary name, which follows the key while the application writes to it. All that is
 * written to it is read back, and its fingerprint is kept up to date with it. Used by one thread.
 */
public final class Shadow implements AutoCloseable {
    /** While writers are held one turn is enough, unless removed elements have to be searched for. */
    private static final int MAX_TURNS_TO_SEAL = 8;

    /** How far the shadow is behind the live key after a turn. */
    public enum Lag {
        /** Work is left that grows with the key's size. */
        FAR,
        /** Only what was written during the turn is left. */
        NEAR,
        /** The shadow equalled the live key at some instant of the turn. */
        NONE
    }

    /** Keeps the shadow of one type of value up to date. */
    interface Updater {
        /** Does a bounded piece of work. */
        Lag turn();

        /**
         * The shadow's fingerprint after a turn that left no lag. Null if the value is so short that the caller should
         * DUMP it.
         */
        @Nullable
        Fingerprint fingerprint();

        /** Whether something has written the key since a turn that left no lag. */
        boolean wasWritten();

        default boolean hadFieldDeadlines() {
            return false;
        }
    }

    private final Updater updater;
    private final LiveKey live;
    private final ShadowKey copy;

    private Shadow(Updater updater, LiveKey live, ShadowKey copy) {
        this.updater = updater;
        this.live = live;
        this.copy = copy;
    }

    /**
     * Every method but {@link #close} may throw {@link ShadowLost}. The caller deletes the temporary key.
     *
     * @param elements is shown every stored string that is copied
     */
    public static Shadow of(LiveKey live, ShadowKey copy, Consumer<byte[]> elements) {
        try {
            return new Shadow(guarded(() -> updater(live, copy, elements)), live, copy);
        } catch (RuntimeException e) {
            live.close();
            throw e;
        }
    }

    private static Updater updater(LiveKey live, ShadowKey copy, Consumer<byte[]> elements) {
        String type = live.source().ask("TYPE").text();
        return switch (type) {
            case "stream" -> new StreamUpdater(live, copy, elements);
            case "list" -> new ListUpdater(live, copy, elements);
            case "set" ->
                new ElementUpdater(live, copy, new SetMembers(live.source().key(), elements));
            case "zset" ->
                new ElementUpdater(
                        live, copy, new SortedSetMembers(live.source().key(), elements));
            case "hash" ->
                new ElementUpdater(live, copy, new HashFields(live.source().key(), elements, copy::now));
            case "string" -> new ElementUpdater(live, copy, new StringBlocks(elements, copy));
            case "none" -> throw ShadowLost.forGood("it was deleted");
            default -> throw ShadowLost.forGood("its type, " + type + ", can only be read whole");
        };
    }

    public Lag turn() {
        Lag lag = guarded(updater::turn);
        if (lag != Lag.FAR) {
            live.caughtUp();
        }
        return lag;
    }

    /** Makes the shadow equal to the key and returns its fingerprint, or null if the key is still being written. */
    public @Nullable Fingerprint seal() {
        for (int turns = 0; turns < MAX_TURNS_TO_SEAL; ) {
            Lag lag = turn();
            if (lag == Lag.NONE) {
                return guarded(this::fingerprint);
            }
            turns += lag == Lag.NEAR ? 1 : 0;
        }
        return null;
    }

    private Fingerprint fingerprint() {
        Fingerprint kept = updater.fingerprint();
        Fingerprint fingerprint = kept != null ? kept : copy.readWhole();
        if (fingerprint == null) {
            throw ShadowLost.unexplained();
        }
        return fingerprint;
    }

    /** Whether something has written the key since it was sealed. A field that expires is no write. */
    public boolean wasWritten() {
        return guarded(updater::wasWritten);
    }

    /**
     * Whether this is a hash in which any field has had a deadline. Its fingerprint cannot tell: an expired field has left
     * the fingerprint before the server reclaims it, and only the reclaiming sends an invalidation.
     */
    public boolean hadFieldDeadlines() {
        return updater.hadFieldDeadlines();
    }

    private static <T> T guarded(Supplier<T> work) {
        try {
            return work.get();
        } catch (Chunks.Changed e) {
            throw ShadowLost.unexplained();
        } catch (ServerError e) {
            throw ShadowLost.forGood("a server answered: " + e.getMessage());
        }
    }

    @Override
    public void close() {
        live.close();
    }
}
