package dev.retag.engine.keyspace;

import dev.retag.engine.pace.Pacer;
import dev.retag.engine.redis.wire.Command;
import dev.retag.engine.state.Contents;
import dev.retag.engine.state.Receipt;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** The two names of a job's keys, and their receipts. Only standby names are written. Thread-safe for distinct keys. */
public interface KeyStore {
    /**
     * Makes a standby name hold what its live name held, or deletes it.
     *
     * @param receipt the receipt to update, or null to leave the stored one alone
     */
    record Write(StoredKey key, boolean deletes, @Nullable Receipt receipt) {
        public NamePair pair() {
            return key.pair();
        }

        public static List<NamePair> pairs(List<Write> writes) {
            List<NamePair> pairs = new ArrayList<>(writes.size());
            writes.forEach(write -> pairs.add(write.pair()));
            return pairs;
        }

        /** The same write, for a big key that held these contents when it was copied. */
        public Write wanting(Contents copied) {
            NameReading live = new NameReading(
                    NameReading.State.READ,
                    key.live().dump(),
                    copied,
                    key.live().at());
            return new Write(
                    new StoredKey(
                            key.pair(), live, key.standby(), key.receipt(), key.reference(), key.silent(), key.rank()),
                    deletes,
                    receipt);
        }

        public NameReading wanted() {
            return deletes ? NameReading.ASSUMED_ABSENT : key.live();
        }
    }

    /** Runs around a write to standby names that are read afterwards, and so need not be reported by a change feed. */
    interface OwnWrites {
        <T> T unreported(List<NamePair> pairs, Supplier<T> write);
    }

    /** Keys that were read together, and can be written until it is closed. A big key's batch holds a WATCH. */
    interface Batch extends AutoCloseable {
        List<StoredKey> keys();

        /**
         * Makes each write if its standby name still holds what was read. Returns the positions of the writes that were
         * not made.
         */
        BitSet compareAndSet(List<Write> writes);

        /** What the standby names of these writes hold now. One that is not what was written may be left unread. */
        List<NameReading> readBack(List<Write> writes);

        /** The commands that would bring back what a write is about to replace. */
        void export(Write write, Consumer<Command> out);

        @Override
        default void close() {}
    }

    /** Reads keys in batches that fit the pace's bytes, each when it is asked for. A big key is SKIPPED. */
    Iterator<Batch> read(List<NamePair> pairs, Look look, Pacer pacer);

    /** Reads in chunks a key that {@link #read} has skipped. */
    Batch readBig(StoredKey skipped, Look look, Pacer pacer);

    List<Receipt> receipts(List<NamePair> pairs);

    /** Writes receipts by themselves. */
    void record(Map<NamePair, Receipt> receipts);

    /**
     * Deletes standby names without reading them again, and returns those that it left.
     *
     * @param unchanged filters keys to those not written since they were compared with their receipts; called while
     *     they are WATCHed
     */
    List<NamePair> deleteUnchanged(
            List<NamePair> pairs, UnaryOperator<List<NamePair>> unchanged, OwnWrites own, LongConsumer deleted);
}
