package dev.retag.engine.keyspace;

import dev.retag.engine.pace.MemoryGuard;
import dev.retag.engine.redis.cluster.Dump;
import dev.retag.engine.state.Contents;
import dev.retag.engine.state.Receipt;
import java.util.Arrays;

/**
 * One name of a key, as it was read.
 *
 * @param dump the payload; a big key has only its size
 * @param at the time on its node, after all that was read with it
 */
public record NameReading(State state, Dump dump, Contents contents, long at) {
    public static final NameReading ASSUMED_ABSENT = new NameReading(State.ASSUMED, Dump.ABSENT, Contents.ABSENT, 0);

    static final NameReading UNKNOWN = new NameReading(State.UNSTEADY, Dump.ABSENT, Contents.ABSENT, 0);

    public enum State {
        READ,
        /** Absent though it has a receipt, on a node that has evicted keys like it. */
        MAYBE_EVICTED,
        /** Left out by the {@link Look}. */
        ASSUMED,
        /** Left out because this key is big. */
        SKIPPED,
        /** It changed while it was read in chunks, so its contents are unknown. */
        UNSTEADY
    }

    public boolean is(State wanted) {
        return state == wanted;
    }

    public boolean isAbsent() {
        return contents.isAbsent();
    }

    public boolean hasPayloadOf(Dump other) {
        return dump.form() == other.form() && Arrays.equals(dump.payload(), other.payload());
    }

    /** The state of an absent name: possibly evicted, or simply absent. */
    public static State absence(MemoryGuard guard, Namespace side, NamePair pair, Receipt receipt) {
        return !receipt.isNone() && guard.mayHaveEvicted(side.cluster(), side.name(pair), receipt.hasDeadline())
                ? State.MAYBE_EVICTED
                : State.READ;
    }
}
