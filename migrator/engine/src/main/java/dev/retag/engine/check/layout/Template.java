package dev.retag.engine.check.layout;

import dev.retag.client.names.KeyPattern;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A library's key name, one char a byte. {@code $} is the unit: a prefix, a queue or an object's name. {@code #} is a
 * word without a colon, {@code @} a UUID, {@code ~} twelve hex digits, {@code ^} a hash of 22 characters in base 64, and a last {@code *} anything.
 */
final class Template {
    static final int ENDINGS = 256;

    private static final String UUID = "\\p{XDigit}{8}(?:-\\p{XDigit}{4}){3}-\\p{XDigit}{12}";

    private static final int HASH_LENGTH = 22;

    /** The unit and the id, if any, in a name that fits. */
    record Match(String unit, String id) {}

    private final String text;
    private final boolean endsInHash;
    private final String head;
    private final String tail;
    private final String longest;
    private final Pattern pattern;
    private final Pattern afterUnit;

    Template(String text) {
        this.text = text;
        this.endsInHash = text.endsWith(":^");
        String[] literals = text.split("[$#@~^*]", -1);
        this.head = literals[0];
        this.tail = literals[literals.length - 1];
        this.longest = Collections.max(List.of(literals), Comparator.comparingInt(String::length));
        this.pattern = compile(text, "(?<unit>.+)");
        this.afterUnit = compile(text, "");
    }

    private static Pattern compile(String text, String unit) {
        return Pattern.compile(
                Pattern.quote(text)
                        .replace("$", "\\E" + unit + "\\Q")
                        .replaceFirst("#", "\\\\E(?<id>[^:]+)\\\\Q")
                        .replace("#", "\\E[^:]+\\Q")
                        .replace("@", "\\E(?<id>" + UUID + ")\\Q")
                        .replace("~", "\\E\\p{XDigit}{12}\\Q")
                        .replace(":^", ":\\E(?<id>[A-Za-z0-9+/]{" + HASH_LENGTH + "})\\Q")
                        .replace("*", "\\E.*\\Q"),
                Pattern.DOTALL);
    }

    @Nullable
    Match match(String name) {
        if (!mayFit(name)) {
            return null;
        }
        Matcher matcher = pattern.matcher(name);
        return matcher.matches()
                ? new Match(
                        matcher.group("unit"),
                        text.contains("#") || text.contains("@") || endsInHash ? matcher.group("id") : "")
                : null;
    }

    /** Asked for every name in a tag, so one test of plain text turns most away before the regular expression. */
    private boolean mayFit(String name) {
        if (endsInHash) {
            return name.lastIndexOf(':') == name.length() - HASH_LENGTH - 1;
        }
        if (!tail.isEmpty()) {
            return name.endsWith(tail);
        }
        return head.isEmpty() ? name.contains(longest) : name.startsWith(head);
    }

    /** Whether a name that starts with its unit goes on as this template does. */
    boolean fits(String rest) {
        return afterUnit.matcher(rest).matches();
    }

    String fill(String unit, String id) {
        return text.replace("~", "0123456789ab")
                .replaceAll("[#@^*]", "\u0100")
                .replace("$", unit)
                .replace("\u0100", id);
    }

    /** As a plan's pattern. */
    String pattern(String unit) {
        StringBuilder escaped = new StringBuilder();
        int ids = 0;
        for (int at = 0; at < text.length(); at++) {
            char c = text.charAt(at);
            escaped.append(
                    switch (c) {
                        case '$' -> KeyPattern.escape(Unit.key(unit).bytes());
                        case '#', '@', '~', '^' -> ++ids == 1 ? "<id>" : "<id" + ids + ">";
                        case '*' -> "<rest*>";
                        default -> KeyPattern.escape(new byte[] {(byte) c});
                    });
        }
        return escaped.toString();
    }

    /** Whether a name that fits can have this {@link #ending}. */
    boolean mayHaveEnding(int ending) {
        return tail.length() < 2 || ending(tail) == ending;
    }

    /** A number below {@link #ENDINGS}, made of the last two chars. The last alone is too often an s. */
    static int ending(String name) {
        int last = name.length() - 1;
        return (31 * name.charAt(Math.max(0, last - 1)) + name.charAt(last)) % ENDINGS;
    }
}
