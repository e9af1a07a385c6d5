package dev.retag.engine.copy;

import dev.retag.engine.throttle.Pacer;
import java.util.List;
import java.util.function.Consumer;

/** Cuts a list of keys to the pace's batches. */
public final class Batches {
    private Batches() {}

    public static void each(List<Pair> pairs, Pacer pacer, Consumer<List<Pair>> batch) {
        for (int from = 0, to; from < pairs.size(); from = to) {
            to = Math.min(pairs.size(), from + pacer.batchKeys());
            batch.accept(pairs.subList(from, to));
        }
    }
}
