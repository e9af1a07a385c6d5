package dev.retag.engine.copy;

import dev.retag.client.names.Key;
import java.util.List;
import java.util.function.Supplier;

/** A sync whose feed is on while a wave is first copied, so that the copy can be its pass over every key. */
public interface Witness {
    /** Whether the sync may have come to this key before the copy. */
    boolean mayHaveSettled(Pair pair);

    /** Runs a write to these new names, whose reports are dropped until it returns. They must be read after that. */
    <T> T unheard(List<Key> newNames, Supplier<T> write);

    /** Both names of a key were compared, or it is left to the sync. */
    void note(Outcome outcome);

    /** Whether {@link #catchUp} is due. */
    boolean isBehind();

    /** Settles what has changed. Called while no batch is running. */
    void catchUp();
}
