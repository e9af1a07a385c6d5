package dev.retag.engine.value.references;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Recognises data that would be broken by a name of another length, though it may look like text. */
final class Framing {
    private static final int MAX_DIGITS = 8;

    /** A bencoded list or dictionary, whose strings run into what follows them. */
    private static final Pattern BENCODE = Pattern.compile("[ld]{1,8}\\d{1,8}:");

    /** A protobuf length of two bytes is not UTF-8, so a longer field is known as binary anyway. */
    private static final int LONGEST_PRINTABLE_FIELD = 127;

    private static final int DEEPEST_MESSAGE = 8;

    private Framing() {}

    /** Whether the bytes are UTF-8 with no control character but tabs and line ends. */
    static boolean isText(byte[] bytes) {
        boolean ascii = true;
        for (byte each : bytes) {
            if (each >= 0 && each < ' ' && each != '\t' && each != '\n' && each != '\r') {
                return false;
            }
            ascii &= each >= 0;
        }
        try {
            return ascii || UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).hasRemaining();
        } catch (CharacterCodingException e) {
            return false;
        }
    }

    /** One of these spans, which are in order, that a length earlier in the text counts; or null. */
    static @Nullable Span counted(String text, List<Span> spans) {
        Span first = spans.get(0);
        if (first.to() == text.length() && first.from() > 0 && first.from() <= 2) {
            int length = first.to() - first.from();
            int before = text.charAt(first.from() - 1);
            // Avro, short CBOR and longer CBOR, with nothing else in the value.
            if (before == 2 * length || before == 0x60 + length || (before == length && text.charAt(0) == 'x')) {
                return first;
            }
        }
        if (text.endsWith("e") && BENCODE.matcher(text).lookingAt()) {
            return first;
        }
        boolean quoted = text.charAt(0) == '"' && QuotedString.close(text, 0) == text.length() - 1;
        Span field = quoted ? null : inProtobuf(text, 0, text.length(), spans, 0);
        return field != null ? field : afterDecimal(text, spans);
    }

    /** A decimal length as PHP, netstrings and RESP write it. */
    private static @Nullable Span afterDecimal(String text, List<Span> spans) {
        int at = 0;
        for (Span span : spans) {
            while (at < span.from()) {
                int digits = at;
                while (at < span.from() && text.charAt(at) >= '0' && text.charAt(at) <= '9') {
                    at++;
                }
                if (at > digits && at - digits <= MAX_DIGITS && counts(text, digits, at, span)) {
                    return span;
                }
                at++;
            }
            at = span.to();
        }
        return null;
    }

    private static boolean counts(String text, int digits, int after, Span span) {
        boolean resp = text.startsWith("\r\n", after) && text.startsWith("$", digits - 1);
        if (!resp && text.charAt(after) != ':') {
            return false;
        }
        int length = Integer.parseInt(text, digits, after, 10);
        int first = after + (resp ? 2 : 1);
        // PHP opens a string with a quote and an object with a brace, but so may a name or JSON.
        int last = !resp && first < span.from() && "\"{".indexOf(text.charAt(first)) >= 0 ? first + 1 : first;
        for (int start = first; start <= Math.min(last, span.from()); start++) {
            if (start + length >= span.to() && closesAt(text, start, start + length, span)) {
                return true;
            }
        }
        return false;
    }

    private static boolean closesAt(String text, int start, int end, Span span) {
        if (end >= text.length()) {
            return end == text.length() && start == span.from();
        }
        return switch (text.charAt(start - 1)) {
            case '"' -> text.startsWith("\";", end);
            case '{' -> text.charAt(end) == '}';
            case '\n' -> text.startsWith("\r\n", end);
            default ->
                start == span.from()
                        || (text.charAt(end) == ',' && end == text.length() - 1 && text.indexOf(':') == start - 1);
        };
    }

    /** Text can parse as a message by chance, so the name must open a field, or stand in a first field numbered 1. */
    private static @Nullable Span inProtobuf(String text, int from, int to, List<Span> spans, int depth) {
        Span found = null;
        int at = from;
        while (at + 1 < to && text.charAt(at) <= LONGEST_PRINTABLE_FIELD) {
            int wireType = text.charAt(at) & 7;
            int start = at + 2;
            int end = switch (wireType) {
                case 0 -> start;
                case 1 -> at + 1 + Long.BYTES;
                case 2 -> start + text.charAt(at + 1);
                case 5 -> at + 1 + Integer.BYTES;
                default -> Integer.MAX_VALUE;
            };
            if (end > to) {
                return null;
            }
            Span span = wireType == 2 && found == null ? firstFrom(spans, start) : null;
            if (span != null && span.from() < end) {
                found = span.from() == start || text.charAt(0) == '\n'
                        ? span
                        : depth < DEEPEST_MESSAGE ? inProtobuf(text, start, end, spans, depth + 1) : null;
            }
            at = end;
        }
        return at == to ? found : null;
    }

    private static @Nullable Span firstFrom(List<Span> spans, int position) {
        int low = 0;
        int high = spans.size();
        while (low < high) {
            int middle = (low + high) >>> 1;
            if (spans.get(middle).from() < position) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return low < spans.size() ? spans.get(low) : null;
    }
}
