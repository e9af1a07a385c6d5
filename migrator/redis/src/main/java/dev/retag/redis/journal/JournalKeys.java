package dev.retag.redis.journal;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.retag.client.names.Slots;
import java.util.List;

/** Where the journal is stored. Applications' users need {@code ~retag:journal:*}, and must not see the other two. */
public final class JournalKeys {
    /** A hash of the parts that could never land. */
    public static final String FAILED = "retag:{retag:journal}:failed";

    /** Each has a copy of the proxies' records. They are far apart, and so usually on three nodes. */
    static final List<Integer> RECORD_SLOTS = List.of(2000, 8000, 14000);

    private JournalKeys() {}

    /** A list of the headers of the slot's open entries, oldest first. */
    public static String journal(int place) {
        return "retag:journal:{" + Slots.tagOf(place % Slots.COUNT) + "}";
    }

    /** A string with one entry's commands. */
    public static String commands(int place, String id) {
        return journal(place) + ":" + id;
    }

    /**
     * A hash with a field for each entry whose part has landed in the slot, and one for each {@link #claim}. Every value
     * begins with its attempt's deadline.
     */
    public static String markers(int place) {
        return journal(place) + ":landed";
    }

    /** The field of {@link #markers} that lets others than its writer land this entry's part. guard.lua builds it too. */
    static String claim(String id) {
        return "claim " + id;
    }

    /** A name that exists only within one transaction or script. */
    public static String scratch(int place, String use) {
        return journal(place) + ":" + use;
    }

    static String records(int slot) {
        return "retag:{" + Slots.tagOf(slot) + "}:journal-writers";
    }

    public static int slotOf(String key) {
        return Slots.of(key.getBytes(ISO_8859_1));
    }
}
