package dev.retag.redis.journal;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.retag.client.names.Key;
import dev.retag.client.names.Slots;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the journal lists of an open entry. Version 1 is the words: 1, the id, the signature, the time, and the keys.
 *
 * @param id its writer's name, a dash, and its number
 * @param writtenAtMs by its writer's clock
 * @param keys the live names that its parts write, each after its cluster's letter: h for home, t for target
 */
public record Header(String id, String signature, long writtenAtMs, List<String> keys) {
    private static final String VERSION = "1";

    /** Null if it is not a header of this version. */
    public static @Nullable Header read(String text) {
        try {
            List<String> words = CountedWords.read(text);
            return words.size() < 4
                            || !words.get(0).equals(VERSION)
                            || !words.get(1).matches("\\w{1,32}-\\d{1,18}")
                    ? null
                    : new Header(
                            words.get(1), words.get(2), Long.parseLong(words.get(3)), words.subList(4, words.size()));
        } catch (IllegalArgumentException e) {
            return null;
        }
    }

    /** What the header of the entry with this id begins with. */
    static String start(String id) {
        return CountedWords.write(List.of(VERSION, id));
    }

    public String text() {
        return start(id)
                + CountedWords.write(List.of(signature, Long.toString(writtenAtMs)))
                + CountedWords.write(keys);
    }

    public String writer() {
        return id.substring(0, id.indexOf('-'));
    }

    public long number() {
        return Long.parseLong(id.substring(id.indexOf('-') + 1));
    }

    public static String key(int place, Key live) {
        return (place < Slots.COUNT ? "h" : "t") + new String(live.bytes(), ISO_8859_1);
    }

    public static int placeOf(String key) {
        return JournalKeys.slotOf(key.substring(1)) + (key.startsWith("t") ? Slots.COUNT : 0);
    }
}
