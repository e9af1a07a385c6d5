package dev.retag.proxy.push;

import dev.retag.redis.Glob;
import java.util.Locale;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A message that the server sends about a key, which stands either in the channel's name or in the payload.
 *
 * @param prefix the channel up to and with its first {@code __:}
 * @param before what stands before the key in its part of the message
 */
record KeyEvent(Form form, String prefix, String before, String key, String after, String otherPart) {
    private static final String SEPARATOR = "__:";

    /** The kinds of channel. Those about subkeys, such as a hash's fields, came with Redis 8.8. */
    enum Form {
        KEYSPACE,
        KEYEVENT,
        SUBKEYSPACE,
        SUBKEYEVENT,
        SUBKEYSPACEITEM,
        SUBKEYSPACEEVENT;

        private final String start = "__" + name().toLowerCase(Locale.ROOT) + "@";

        static @Nullable Form of(String channel) {
            return channel.startsWith("__")
                    ? Stream.of(values())
                            .filter(form -> channel.startsWith(form.start))
                            .findFirst()
                            .orElse(null)
                    : null;
        }

        /** Whether a channel of some form can begin with this. */
        static boolean mayBegin(String text) {
            return Stream.of(values()).anyMatch(form -> Glob.overlap(form.start, text));
        }

        boolean hasKeyInChannel() {
            return this != KEYEVENT && this != SUBKEYEVENT;
        }
    }

    /** Where the channel's prefix ends, or -1. */
    static int prefixEnd(String channel) {
        int at = channel.indexOf(SEPARATOR);
        return at < 0 ? -1 : at + SEPARATOR.length();
    }

    /** Null for any other message. */
    static @Nullable KeyEvent of(String channel, Supplier<String> payload) {
        Form form = Form.of(channel);
        int end = prefixEnd(channel);
        if (form == null || end < 0) {
            return null;
        }
        String rest = channel.substring(end);
        String text = form.hasKeyInChannel() ? rest : payload.get();
        int from = switch (form) {
            case SUBKEYEVENT -> text.indexOf(':') + 1;
            case SUBKEYSPACEEVENT -> text.indexOf('|') + 1;
            default -> 0;
        };
        int to = switch (form) {
            case SUBKEYEVENT ->
                text.matches("(?s)\\d{1,9}:.*") ? from + Integer.parseInt(text.substring(0, from - 1)) : -1;
            case SUBKEYSPACEITEM -> text.indexOf('\n');
            default -> text.length();
        };
        return to < from || to > text.length()
                ? null
                : new KeyEvent(
                        form,
                        channel.substring(0, end),
                        text.substring(0, from),
                        text.substring(from, to),
                        text.substring(to),
                        form.hasKeyInChannel() ? payload.get() : rest);
    }

    boolean isIn(int database) {
        return prefix.endsWith("@" + database + SEPARATOR);
    }

    /** Whether retag's own RESTORE or RENAME of a copy may have raised it. */
    boolean isOfACopy() {
        return otherPart.matches("restore|new|overwritten|type_changed");
    }

    String channel(String name) {
        return prefix + (form.hasKeyInChannel() ? before + name + after : otherPart);
    }

    String payload(String name) {
        return form.hasKeyInChannel()
                ? otherPart
                : (form == Form.SUBKEYEVENT ? name.length() + ":" : before) + name + after;
    }
}
