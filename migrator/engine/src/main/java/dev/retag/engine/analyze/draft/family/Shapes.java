package dev.retag.engine.analyze.draft.family;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.retag.client.names.Key;
import dev.retag.client.names.KeyPattern;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/**
 * A shape is a key name held as a string of one char a byte, in which chars that no byte can be stand for an id,
 * for any remainder, and for the tag with its braces.
 */
public final class Shapes {
    public static final char ID = '\u0100';
    public static final char REST = '\u0101';
    public static final char TAG = '\u0102';

    private Shapes() {}

    public static String text(Key key) {
        return new String(key.bytes(), ISO_8859_1);
    }

    public static byte[] bytes(String text) {
        return text.getBytes(ISO_8859_1);
    }

    /** The tag in its braces, as pattern text. */
    public static String braced(Key tag) {
        return "{" + KeyPattern.escape(tag.bytes()) + "}";
    }

    /** The start of a new tag, up to its id, as pattern text. No separator stands twice in a row. */
    public static String joined(Key tag, String joint) {
        String start = text(tag).replaceFirst("[:/.|_#-]+$", "");
        return "{" + KeyPattern.escape(bytes(start + joint.replaceAll("([:/.|_#-])[:/.|_#-]+", "$1")));
    }

    public static IntStream idPositions(String shape) {
        return IntStream.range(0, shape.length()).filter(at -> shape.charAt(at) == ID);
    }

    /** For reading: {@code {tenant:42}:order:<id>:line:<id>}. */
    public static String display(String shape, Key tag) {
        return pattern(shape, braced(tag), at -> "<id>", "<rest*>");
    }

    /** For a plan: the id at {@code chosen} is {@code <id>}, and the others are numbered. */
    public static String pattern(String shape, String tag, int chosen, String rest) {
        return pattern(shape, tag, at -> at == chosen ? "<id>" : "<id" + (idsBefore(shape, at) + 1) + ">", rest);
    }

    public static int idsBefore(String shape, int at) {
        return (int) idPositions(shape.substring(0, at)).count();
    }

    private static String pattern(String shape, String tag, IntFunction<String> id, String rest) {
        StringBuilder pattern = new StringBuilder();
        for (int at = 0; at < shape.length(); at++) {
            char c = shape.charAt(at);
            pattern.append(
                    switch (c) {
                        case ID -> id.apply(at);
                        case REST -> rest;
                        case TAG -> tag;

                        default -> KeyPattern.escape(new byte[] {(byte) c});
                    });
        }
        return pattern.toString();
    }

    /** A pattern for all the names of a shape that {@link #isPattern}. */
    public static String pattern(String shape, Key tag) {
        return pattern(shape, braced(tag), firstIdIfAlone(shape), "<rest*>");
    }

    public static int firstIdIfAlone(String shape) {
        return shape.indexOf(ID) == shape.lastIndexOf(ID) ? shape.indexOf(ID) : -1;
    }

    /** Whether the pattern language can say it, which allows one remainder. */
    public static boolean isPattern(String shape) {
        return shape.indexOf(REST) == shape.lastIndexOf(REST);
    }
}
