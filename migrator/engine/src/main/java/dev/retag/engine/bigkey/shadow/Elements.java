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

/** What following a type with named elements takes: which of them a command touches, and the shadow's fingerprint. */
interface Elements {
    String lengthCommand();

    /** The names in the next page of a scan of the live key, about this many. Null after the last page. */
    @Nullable
    List<Key> scan(Source live, int count);

    List<NamedElement> read(Source key, List<Key> names);

    /** Makes the shadow hold the wanted elements. It holds the others now, under the same names. */
    void write(Destination copy, List<NamedElement> wanted, List<NamedElement> held);

    /** Adds an element to the fingerprint, or with a sign of -1 takes it out. */
    void count(int sign, NamedElement member);

    /** Null if the value is short enough to be read for it. */
    @Nullable
    Fingerprint fingerprint();

    /** Names every element that this command can have added or changed. Throws if it cannot tell. */
    void mark(MonitoredWrite write, Consumer<Key> touched);

    /** Whether the shadow's element stands for the live one. */
    default boolean same(NamedElement live, NamedElement copy) {
        return live.holdsTheSameAs(copy);
    }

    /** How many of the live key's elements the shadow lacks, or, below zero, has too many. */
    default long shortfall(long liveLength, long copyLength, Consumer<Key> touched) {
        return liveLength - copyLength;
    }

    /** Names elements of the shadow that the live key has lost. False if there is no way to find them. */
    default boolean findRemoved(Source live, Source copy, Consumer<Key> touched) {
        return false;
    }

    /** Elements to compare, where the length would not show that the key was evicted or expired and made anew. */
    default List<Key> spotChecks() {
        return List.of();
    }
}
