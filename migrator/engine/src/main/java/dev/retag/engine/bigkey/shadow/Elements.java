package dev.retag.engine.bigkey.shadow;

import dev.retag.client.names.Key;
import dev.retag.engine.bigkey.monitor.MonitoredWrite;
import dev.retag.engine.value.format.Fingerprint;
import dev.retag.engine.value.types.Destination;
import dev.retag.engine.value.types.NamedElement;
import dev.retag.engine.value.types.Source;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** What a shadow needs of a type with named elements: which elements a command touches, and a fingerprint. */
interface Elements {
    String lengthCommand();

    /** Returns about this many element names from the next page of the live key's scan, or null at its end. */
    @Nullable
    List<Key> scan(Source live, int count);

    List<NamedElement> read(Source key, List<Key> names);

    /** Writes the wanted elements to the shadow, over the versions of them that it holds now. */
    void write(Destination copy, List<NamedElement> wanted, List<NamedElement> held);

    /** Adds an element to the fingerprint, or with a sign of -1 takes it out. */
    void count(int sign, NamedElement member);

    /** The shadow's fingerprint, or null if the value is so short that the caller should DUMP it instead. */
    @Nullable
    Fingerprint fingerprint();

    /** Names every element that this command can have added or changed. Throws if it cannot tell. */
    void mark(MonitoredWrite write, Consumer<Key> touched);

    /** Whether the shadow's element stands for the live one. */
    default boolean same(NamedElement live, NamedElement copy) {
        return live.holdsTheSameAs(copy);
    }

    default boolean hadFieldDeadlines() {
        return false;
    }

    /** How many of the live key's elements the shadow lacks, or, below zero, has too many. */
    default long shortfall(long liveLength, long copyLength, Consumer<Key> touched) {
        return liveLength - copyLength;
    }

    /**
     * Marks the elements that the shadow has and the live key has lost. Returns false if this type cannot find them.
     */
    default boolean findRemoved(Source live, Source copy, Consumer<Key> touched) {
        return false;
    }

    /** Elements to reread, to notice a key that expired or was evicted and was then rebuilt to the same length. */
    default List<Key> spotChecks() {
        return List.of();
    }
}
