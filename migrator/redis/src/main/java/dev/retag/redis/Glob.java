package dev.retag.redis;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.retag.client.names.Key;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;

/**
 * A pattern as the servers read it: {@code *}, {@code ?}, {@code [a-c]}, {@code [^a]}, and a backslash to escape.
 *
 * @param pattern with one character for each byte, as is all text here
 */
public record Glob(String pattern) {
    /** One byte of a set, or any number of them. */
    public record Token(BitSet bytes, boolean repeats) {}

    public static Glob of(Key pattern) {
        return new Glob(new String(pattern.bytes(), ISO_8859_1));
    }

    public static Glob startingWith(byte[] prefix) {
        return new Glob(escape(new String(prefix, ISO_8859_1)) + "*");
    }

    public boolean matches(Key key) {
        return matches(pattern, new String(key.bytes(), ISO_8859_1));
    }

    /** The first items of the pattern, and a star for any that follow. */
    public Glob shortenedTo(int items) {
        int at = 0;
        for (int item = 0; item < items && at < pattern.length(); item++) {
            at = itemEnd(at);
        }
        return at == pattern.length() ? this : new Glob(pattern.substring(0, at) + "*");
    }

    public List<Token> tokens() {
        List<Token> tokens = new ArrayList<>();
        for (int at = 0; at < pattern.length(); at = itemEnd(at)) {
            boolean star = pattern.charAt(at) == '*';
            BitSet bytes = new BitSet();
            for (char c = 0; c < 256; c++) {
                bytes.set(c, star || step(pattern, at, c) >= 0);
            }
            tokens.add(new Token(bytes, star));
        }
        return tokens;
    }

    /** An item that takes no byte at all is the last that matters. */
    private int itemEnd(int at) {
        return IntStream.range(0, 256)
                .map(c -> step(pattern, at, (char) c))
                .filter(end -> end >= 0)
                .findFirst()
                .orElse(pattern.length());
    }

    /** Backs up only to the latest star, so the work is at most the product of the two lengths. */
    public static boolean matches(String pattern, String text) {
        int at = 0;
        int star = -1;
        int resume = 0;
        for (int i = 0; i < text.length(); ) {
            if (at < pattern.length() && pattern.charAt(at) == '*') {
                star = ++at;
                resume = i;
                continue;
            }
            int next = at < pattern.length() ? step(pattern, at, text.charAt(i)) : -1;
            if (next >= 0) {
                at = next;
                i++;
            } else if (star >= 0) {
                at = star;
                i = ++resume;
            } else {
                return false;
            }
        }
        return pattern.substring(at).chars().allMatch(c -> c == '*');
    }

    /** The position after the pattern's next item if it takes this character, else -1. */
    private static int step(String pattern, int at, char c) {
        char item = pattern.charAt(at);
        if (item == '[') {
            return stepInClass(pattern, at + 1, c);
        }
        if (item == '\\' && at + 1 < pattern.length()) {
            return pattern.charAt(at + 1) == c ? at + 2 : -1;
        }
        return item == '?' || item == c ? at + 1 : -1;
    }

    private static int stepInClass(String pattern, int from, char c) {
        boolean negated = pattern.startsWith("^", from);
        boolean found = false;
        int at = negated ? from + 1 : from;
        for (; at < pattern.length() && pattern.charAt(at) != ']'; at++) {
            char first = pattern.charAt(at);
            if (first == '\\' && at + 1 < pattern.length()) {
                found |= pattern.charAt(++at) == c;
            } else if (at + 2 < pattern.length() && pattern.charAt(at + 1) == '-') {
                at += 2;
                found |= c >= Math.min(first, pattern.charAt(at)) && c <= Math.max(first, pattern.charAt(at));
            } else {
                found |= first == c;
            }
        }
        return found != negated ? Math.min(at + 1, pattern.length()) : -1;
    }

    /** The text that every match starts with. */
    public static String prefix(String pattern) {
        StringBuilder literal = new StringBuilder();
        for (int at = 0; at < pattern.length() && "*?[".indexOf(pattern.charAt(at)) < 0; at++) {
            literal.append(pattern.charAt(pattern.charAt(at) == '\\' && at + 1 < pattern.length() ? ++at : at));
        }
        return literal.toString();
    }

    public static String escape(String literal) {
        return literal.replaceAll("[*?\\[\\]\\\\]", "\\\\$0");
    }

    /** Whether some text starts with both. */
    public static boolean overlap(String prefix, String other) {
        return prefix.startsWith(other) || other.startsWith(prefix);
    }
}
