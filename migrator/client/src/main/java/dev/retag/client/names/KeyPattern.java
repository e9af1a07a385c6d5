package dev.retag.client.names;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.ByteArrayOutputStream;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.OptionalInt;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** One side of a rule: literal bytes with placeholders between them. A {@link Mapping} makes these. */
public final class KeyPattern {
    private final String source;
    private final byte[][] literals;
    private final Placeholder[] placeholders;
    private final int literalBytes;
    private final boolean derived;
    private final @Nullable Shape shape;

    KeyPattern(String source, List<byte[]> literals, List<Placeholder> placeholders) {
        this.source = source;
        this.literals = literals.toArray(byte[][]::new);
        this.placeholders = placeholders.toArray(Placeholder[]::new);
        this.literalBytes =
                literals.stream().mapToInt(literal -> literal.length).sum();
        this.derived = placeholders.stream().map(Placeholder::part).distinct().count() < placeholders.size();
        int[] open = IntStream.range(0, placeholders.size())
                .filter(i -> placeholders.get(i).spansColons())
                .toArray();
        this.shape = open.length > 1 ? null : new Shape(this.literals, open.length == 0 ? -1 : open[0]);
    }

    /** Pattern text that matches exactly these bytes. */
    public static String escape(byte[] literal) {
        StringBuilder text = new StringBuilder(literal.length);
        for (byte b : literal) {
            if (b == '\\' || b == '<') {
                text.append('\\').append((char) b);
            } else if (b >= ' ' && b <= '~') {
                text.append((char) b);
            } else {
                text.append("\\x").append(HexFormat.of().toHexDigits(b));
            }
        }
        return text.toString();
    }

    /** The literal bytes before the first placeholder. */
    public byte[] prefix() {
        return literals[0].clone();
    }

    /** The bytes before, between and after the placeholders: one more than there are placeholders, some empty. */
    public List<byte[]> literals() {
        return Arrays.stream(literals).map(byte[]::clone).toList();
    }

    /** Whether the placeholder at this position, from 0, may be empty or hold a colon. */
    public boolean spansColons(int position) {
        return placeholders[position].spansColons();
    }

    /** A SCAN MATCH pattern that finds every match and perhaps more. Braces stay bare, so a server can see the tag. */
    public byte[] glob() {
        ByteArrayOutputStream glob = new ByteArrayOutputStream();
        for (int i = 0; i < literals.length; i++) {
            if (i == 1 || (i > 1 && literals[i - 1].length > 0)) {
                glob.write('*');
            }
            for (byte b : literals[i]) {
                if (b == '*' || b == '?' || b == '[' || b == ']' || b == '\\') {
                    glob.write('\\');
                }
                glob.write(b);
            }
        }
        return glob.toByteArray();
    }

    /** A SCAN MATCH pattern for every key that holds this pattern's tag anywhere; {@link #glob()} if it has none. */
    public byte[] tagGlob() {
        byte[] glob = glob();
        int open = Bytes.indexOf(glob, '{', 0, glob.length);
        int close = Slots.tagEnd(glob, open);
        if (close < 0) {
            return glob;
        }
        ByteArrayOutputStream anywhere = new ByteArrayOutputStream();
        anywhere.write('*');
        anywhere.write(glob, open, close + 1 - open);
        anywhere.write('*');
        return anywhere.toByteArray();
    }

    /** The slot of every match, if that is certain. A placeholder before the tag could bring braces of its own. */
    public OptionalInt slot() {
        boolean certain = placeholders.length == 0 || Key.of(literals[0]).tag() != null;
        return certain ? OptionalInt.of(Slots.of(literals[0])) : OptionalInt.empty();
    }

    /** Whether the whole name fits. A part that stands twice, or also as a bucket, must agree with itself. */
    public boolean matches(Key key) {
        byte[] name = key.bytes();
        if (shape != null && !(shape.startsLike(name) && shape.matchRest(name, null))) {
            return false;
        }
        return !derived || anyReading(name, parts -> true);
    }

    List<Placeholder> placeholders() {
        return List.of(placeholders);
    }

    /** Whether no name can be cut into parts in two ways. */
    boolean hasOneReading() {
        return shape != null && shape.fitsOneWay();
    }

    /** The start and end of each part in the first reading of the name, or null. Repeats are not compared. */
    int @Nullable [] capture(byte[] name) {
        if (shape == null || !shape.startsLike(name)) {
            return null;
        }
        int[] places = new int[2 * placeholders.length];
        return shape.matchRest(name, places) ? places : null;
    }

    /** Offers each reading of a new name, the likeliest first, as the start and end of each part of {@code from}. */
    boolean read(byte[] name, Predicate<int[]> accept) {
        if (shape != null) {
            int[] places = capture(name);
            if (places == null) {
                return false;
            }
            if (accept.test(byPart(places))) {
                return true;
            }
        }
        return anyReading(name, accept);
    }

    private boolean anyReading(byte[] name, Predicate<int[]> accept) {
        return Bytes.standsAt(name, 0, literals[0]) && new Readings(literals, placeholders, name, accept).search();
    }

    private int[] byPart(int[] places) {
        int[] parts = new int[places.length];
        for (int i = placeholders.length - 1; i >= 0; i--) {
            if (!placeholders[i].isBucket()) {
                System.arraycopy(places, 2 * i, parts, 2 * placeholders[i].part(), 2);
            }
        }
        return parts;
    }

    /** This pattern filled with the parts of another name. */
    byte[] fill(byte[] name, int[] parts) {
        int length = literalBytes;
        for (Placeholder placeholder : placeholders) {
            int part = 2 * placeholder.part();
            length += placeholder.isBucket() ? digits(placeholder, name, parts).length : parts[part + 1] - parts[part];
        }
        byte[] filled = new byte[length];
        int at = put(literals[0], 0, literals[0].length, filled, 0);
        for (int i = 0; i < placeholders.length; i++) {
            if (placeholders[i].isBucket()) {
                byte[] digits = digits(placeholders[i], name, parts);
                at = put(digits, 0, digits.length, filled, at);
            } else {
                int part = 2 * placeholders[i].part();
                at = put(name, parts[part], parts[part + 1], filled, at);
            }
            at = put(literals[i + 1], 0, literals[i + 1].length, filled, at);
        }
        return filled;
    }

    private static byte[] digits(Placeholder bucket, byte[] name, int[] parts) {
        return Integer.toString(bucket.bucket(name, parts)).getBytes(US_ASCII);
    }

    private static int put(byte[] bytes, int from, int to, byte[] into, int at) {
        System.arraycopy(bytes, from, into, at, to - from);
        return at + to - from;
    }

    /** The pattern as it was written. */
    @Override
    public String toString() {
        return source;
    }
}
