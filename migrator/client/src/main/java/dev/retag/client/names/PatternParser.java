package dev.retag.client.names;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.retag.client.names.PatternException.Field;
import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads one pattern and refuses it, with the cause and the fix, if it could not be matched or undone. */
final class PatternParser {
    private static final Pattern PLACEHOLDER = Pattern.compile("([A-Za-z0-9_-]+)(?:(\\*)|%([0-9]{1,9}))?");
    private static final int MAX_PLACEHOLDERS = 64;

    private final String source;
    private final Field field;
    private final int index;
    private final List<byte[]> literals = new ArrayList<>();
    private final List<Placeholder> placeholders = new ArrayList<>();

    PatternParser(String source, Field field, int index) {
        this.source = source;
        this.field = field;
        this.index = index;
    }

    /** A {@code from} or {@code keep} pattern. */
    KeyPattern source() {
        split();
        for (int i = 0; i < placeholders.size(); i++) {
            checkCapture(i);
        }
        return new KeyPattern(source, literals, placeholders);
    }

    /** A {@code to} pattern, whose placeholders refer to those of {@code from}. */
    KeyPattern target(KeyPattern from) {
        split();
        placeholders.replaceAll(placeholder -> bind(placeholder, from.placeholders()));
        from.placeholders().forEach(this::checkRecoverable);
        if (Mapping.isOwn(literals.get(0))) {
            throw fault("starts with \"retag:\", which is reserved for retag's own keys.", "Choose another prefix.");
        }
        return new KeyPattern(source, literals, placeholders);
    }

    private void split() {
        if (source.isEmpty()) {
            throw fault("is empty.", "Write a key name with placeholders, such as {tenant:42}:order:<id>.");
        }
        byte[] text = source.getBytes(UTF_8);
        ByteArrayOutputStream literal = new ByteArrayOutputStream();
        int at = 0;
        while (at < text.length) {
            if (text[at] == '\\') {
                at = readEscape(text, at, literal);
            } else if (text[at] == '<') {
                literals.add(literal.toByteArray());
                literal.reset();
                at = readPlaceholder(text, at);
            } else {
                literal.write(text[at++]);
            }
        }
        literals.add(literal.toByteArray());
    }

    private int readEscape(byte[] text, int at, ByteArrayOutputStream literal) {
        int hex = Key.hexEscapeAt(text, at);
        if (hex >= 0) {
            literal.write(hex);
            return at + 4;
        }
        if (at + 1 < text.length && (text[at + 1] == '\\' || text[at + 1] == '<')) {
            literal.write(text[at + 1]);
            return at + 2;
        }
        throw fault(
                "has a backslash that starts no escape, at byte " + (at + 1) + ".",
                "Write \\xNN for a byte (two hex digits), \\< for < and \\\\ for a backslash; nothing else needs one.");
    }

    private int readPlaceholder(byte[] text, int open) {
        int close = Bytes.indexOf(text, '>', open, text.length);
        if (close < 0) {
            throw fault("has a < that is never closed.", "Close the placeholder with >, or write \\< for a plain <.");
        }
        String inside = new String(text, open + 1, close - open - 1, UTF_8);
        Matcher parts = PLACEHOLDER.matcher(inside);
        if (!parts.matches()) {
            throw fault(
                    "has <" + Key.of(inside) + ">, which is not a placeholder.",
                    "Write <name>, <name*> or <name%N> with a name of letters, digits, _ and -, or \\< for a plain <.");
        }
        int modulus = parts.group(3) == null ? 0 : Integer.parseInt(parts.group(3));
        if (parts.group(3) != null && modulus == 0) {
            throw fault("has <" + inside + ">, which asks for no buckets.", "Put a number from 1 up after the %.");
        }
        if (placeholders.size() == MAX_PLACEHOLDERS) {
            throw fault(
                    "has more than " + MAX_PLACEHOLDERS + " placeholders.",
                    "Capture the parts that stay together with one <rest*>.");
        }
        placeholders.add(new Placeholder(parts.group(1), placeholders.size(), parts.group(2) != null, modulus));
        return close + 1;
    }

    private void checkCapture(int position) {
        Placeholder placeholder = placeholders.get(position);
        String name = placeholder.name();
        List<Placeholder> earlier = placeholders.subList(0, position);
        if (placeholder.isBucket()) {
            throw fault(
                    "has <" + name + "%" + placeholder.modulus() + ">, but a bucket is computed, not matched.",
                    "Write <" + name + "> here; % belongs in \"to\".");
        }
        if (named(name, earlier) != null) {
            throw fault(
                    "captures <" + name + "> twice.",
                    "Give the second one a name of its own, such as <" + name + "2>.");
        }
        if (placeholder.any() && earlier.stream().anyMatch(Placeholder::any)) {
            throw fault(
                    "has a second placeholder with *, <" + name + "*>, so a name could be split in many ways.",
                    "Keep the * on one placeholder only.");
        }
        if (position > 0 && literals.get(position).length == 0) {
            throw fault(
                    "has nothing between <" + earlier.get(position - 1).name() + "> and <" + name
                            + ">, so there is no telling where the first ends.",
                    "Put the separator between them, or use one placeholder.");
        }
    }

    private Placeholder bind(Placeholder used, List<Placeholder> captured) {
        String name = used.name();
        Placeholder part = named(name, captured);
        if (part == null) {
            List<String> known =
                    captured.stream().map(p -> "<" + p.name() + ">").toList();
            throw fault(
                    "uses <" + name + ">, which \"from\" does not capture.",
                    known.isEmpty()
                            ? "Add <" + name + "> to \"from\"."
                            : "Use one of " + String.join(", ", known) + ", or add <" + name + "> to \"from\".");
        }
        if (used.any() && !part.any()) {
            throw fault(
                    "has <" + name + "*>, but \"from\" captures <" + name + "> without the *.",
                    "Write <" + name + "> here, or put the * in \"from\".");
        }
        return new Placeholder(name, part.part(), part.any(), used.modulus());
    }

    /** An old name can be read back from a new one only if each part stands in it whole and set apart. */
    private void checkRecoverable(Placeholder part) {
        boolean whole = false;
        for (int i = 0; i < placeholders.size(); i++) {
            if (placeholders.get(i).part() == part.part()
                    && !placeholders.get(i).isBucket()) {
                whole = true;
                if (!runsInto(i, i - 1) && !runsInto(i, i + 1)) {
                    return;
                }
            }
        }
        String shown = "<" + part.name() + ">";
        if (whole) {
            throw fault(
                    "has nothing between " + shown + " and the placeholder next to it, so different keys could get"
                            + " the same new name.",
                    "Put a separator such as : between them.");
        }
        throw fault(
                named(part.name(), placeholders) == null
                        ? "leaves out " + shown + ", so keys that differ only there would get the same new name."
                        : "keeps " + shown + " only as a bucket, so keys in one bucket would get the same new name.",
                "Add " + shown + " to \"to\".");
    }

    private boolean runsInto(int position, int neighbour) {
        return neighbour >= 0
                && neighbour < placeholders.size()
                && literals.get(Math.max(position, neighbour)).length == 0
                && !placeholders.get(neighbour).isBucket();
    }

    private static @Nullable Placeholder named(String name, List<Placeholder> among) {
        return among.stream().filter(p -> p.name().equals(name)).findFirst().orElse(null);
    }

    private PatternException fault(String problem, String fix) {
        return new PatternException(field, index, problem, fix);
    }
}
