package dev.retag.engine.pace;

import dev.retag.engine.Workers;
import java.util.List;
import java.util.function.Consumer;

/** What a piece of work asks before it reads values. */
public interface Pacer {
    Pacer NONE = new Pacer() {
        @Override
        public int batchKeys() {
            return 500;
        }

        @Override
        public int batchBytes() {
            return 1 << 20;
        }

        @Override
        public void admit(int keys) {}

        @Override
        public void spent(long bytes) {}
    };

    /** The most keys to read in one go. */
    int batchKeys();

    /** The most bytes to read in one go. */
    int batchBytes();

    /** Blocks until the values of this many keys may be read. Throws if the work is to end. */
    void admit(int keys);

    /** Accounts for bytes that were read, and blocks while they are over the rate. */
    void spent(long bytes);

    /** Cuts a list to the pace's batches. */
    default <T> void inBatches(List<T> items, Consumer<List<T>> batch) {
        for (int from = 0, to; from < items.size(); from = to) {
            to = Math.min(items.size(), from + batchKeys());
            batch.accept(items.subList(from, to));
        }
    }

    /** Admits the pace's batches and works on several at once, or on this thread if one batch is enough. */
    default <T> void inParallel(List<T> items, Consumer<List<T>> work) {
        if (items.size() <= batchKeys()) {
            admit(items.size());
            work.accept(items);
            return;
        }
        overlap(
                batches -> inBatches(items, batch -> {
                    admit(batch.size());
                    batches.accept(batch);
                }),
                work);
    }

    /** Works on each batch that {@code source} gives, on as many at once as the pace allows. */
    default <B> void overlap(Consumer<Consumer<B>> source, Consumer<B> work) {
        try (Workers workers = new Workers()) {
            source.accept(batch -> workers.submit(batchesAtOnce(), () -> work.accept(batch)));
            workers.await();
        }
    }

    /** The same pace, with some other work after each reading. */
    default Pacer interleaving(Runnable work) {
        Pacer pace = this;
        return new Pacer() {
            @Override
            public int batchKeys() {
                return pace.batchKeys();
            }

            @Override
            public int batchBytes() {
                return pace.batchBytes();
            }

            @Override
            public void admit(int keys) {
                pace.admit(keys);
            }

            @Override
            public void spent(long bytes) {
                pace.spent(bytes);
                work.run();
            }
        };
    }

    /** How many batches may be under way at once. */
    default int batchesAtOnce() {
        return 2;
    }

    /** The same for batches that are deleted under WATCH, with no reading. */
    default int deletesAtOnce() {
        return batchesAtOnce();
    }

    /** The keys of all the batches that may be under way at once, which is what one page of a scan should list. */
    default int keysAtOnce() {
        return batchKeys() * batchesAtOnce();
    }

    /** How many names to gather and order by slot at a time: a few seconds' work, between two checkpoints. */
    default int windowKeys() {
        return Pace.LARGEST_WINDOW;
    }
}
