package dev.retag.engine.bigkey.shadow;

import dev.retag.client.names.Key;
import dev.retag.engine.bigkey.monitor.MonitoredWrite;
import dev.retag.engine.redis.wire.Command;
import dev.retag.engine.redis.wire.Reply;
import dev.retag.engine.value.format.Digest;
import dev.retag.engine.value.format.Fingerprint;
import dev.retag.engine.value.types.Source;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A type whose elements have names, by which they can be read and written one at a time. It keeps the fingerprint. */
interface Elements {
    /** What an element holds: a field's value, a score as the server prints it, a block of a string, or nothing. */
    @SuppressWarnings("ArrayRecordComponent") // compared by same()
    record Value(byte[] bytes, long deadline) {
        Value(byte[] bytes) {
            this(bytes, Digest.NO_DEADLINE);
        }
    }

    /** An element as the live key has it and as the shadow does: null where it is absent. */
    record Repair(Key name, @Nullable Value value, @Nullable Value held) {}

    /** @param cursor "0" after the last page */
    record Page(String cursor, List<Key> names) {
        /** From a command like SSCAN that gives this many words for an element. */
        static Page scan(Source live, String command, int width, String cursor, int count) {
            List<Reply> reply = live.ask(command, cursor, "COUNT", count).items();
            List<Reply> words = reply.get(1).items();
            List<Key> names = new ArrayList<>(words.size() / width);
            for (int i = 0; i < words.size(); i += width) {
                names.add(Key.of(words.get(i).bytes()));
            }
            return new Page(reply.get(0).text(), names);
        }
    }

    String lengthCommand();

    Page scan(Source live, String cursor, int count);

    /** Null for an element that is absent. */
    List<@Nullable Value> read(Source key, List<Key> names);

    /** Makes the shadow hold these values. */
    void write(ShadowKey copy, List<Repair> repairs);

    /** Adds an element to the fingerprint, or with a sign of -1 takes it out. */
    void count(int sign, Key name, Value value);

    /** Null if the value is short enough to be read for it. */
    @Nullable
    Fingerprint fingerprint();

    /** Names every element that this command can have added or changed. Throws if it cannot tell. */
    void mark(MonitoredWrite write, Consumer<Key> touched);

    /** Whether the shadow's element stands for the live one. */
    default boolean same(@Nullable Value live, @Nullable Value copy) {
        return (live == null || copy == null)
                ? (live == null && copy == null)
                : (live.deadline() == copy.deadline() && Arrays.equals(live.bytes(), copy.bytes()));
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

    /** Reads {@code verb key names}, which has a reply for each name. */
    static List<Reply> each(Source key, String verb, List<Key> names) {
        Command command = Command.of(verb, key.key());
        names.forEach(name -> command.add(name.bytes()));
        return key.call(command).items();
    }
}
