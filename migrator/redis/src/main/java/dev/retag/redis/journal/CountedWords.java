package dev.retag.redis.journal;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;

/** Words of any bytes, each written as {@code LENGTH:BYTES}. Lua makes and reads this with a few string calls. */
public final class CountedWords {
    private CountedWords() {}

    public static String write(Collection<String> words) {
        StringBuilder text = new StringBuilder();
        words.forEach(word -> text.append(word.length()).append(':').append(word));
        return text.toString();
    }

    /** Throws {@link IllegalArgumentException} for any other text. */
    public static List<String> read(String text) {
        List<String> words = new ArrayList<>();
        for (int at = 0; at < text.length(); ) {
            int colon = text.indexOf(':', at);
            int length = colon < 0 ? -1 : Integer.parseInt(text, at, colon, 10);
            if (length < 0 || length > text.length() - colon - 1) {
                throw new IllegalArgumentException("a word is cut off");
            }
            at = colon + 1 + length;
            words.add(text.substring(colon + 1, at));
        }
        return words;
    }
}
