package dev.retag.engine.value.references;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.retag.client.names.Key;
import dev.retag.client.names.KeyPattern;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Replaces the names in one stored element and leaves every other byte, or says why that cannot be done exactly.
 * Immutable, linear in the size of the element, and idempotent, because no rule matches the name that it gives.
 */
public final class NameRewriter {
    /** The longest element that is rewritten. It goes through one script, which a longer one would make stall. */
    public static final int LONGEST_ELEMENT = 8 << 20;

    /**
     * An element that holds names.
     *
     * @param names as they were stored; with an obstacle, only the one that it concerns
     * @param rewritten null with an obstacle
     */
    @SuppressWarnings("ArrayRecordComponent") // never compared or printed
    public record Result(
            List<Key> names,
            byte @Nullable [] rewritten,
            @Nullable Obstacle obstacle) {}

    private final Renaming renaming;
    private final Renaming reverse;
    private final Anchors anchors;
    private final References references;
    private final List<KeyPattern> vague;

    public NameRewriter(Renaming renaming) {
        List<KeyPattern> patterns = renaming.patterns().stream()
                .filter(pattern -> !Renaming.isUnrecognisable(pattern))
                .toList();
        this.renaming = renaming;
        this.reverse = renaming.reverse();
        this.anchors = new Anchors(patterns);
        this.references = new References(renaming, anchors);
        this.vague = renaming.vague();
    }

    public Renaming renaming() {
        return renaming;
    }

    /** Whether no value can hold a name that changes. */
    public boolean hasNothingToFind() {
        return anchors.shortest() == Integer.MAX_VALUE;
    }

    /** A quick test: if it is false, {@link #rewrite} finds nothing. */
    public boolean mayHoldName(byte[] element) {
        return element.length >= anchors.shortest()
                && (mayHoldName(new String(element, ISO_8859_1)) || Decompressor.nextFrame(element, 0) >= 0);
    }

    private boolean mayHoldName(String text) {
        return anchors.areIn(text) || anchors.mayBeEscapedIn(text, false);
    }

    /**
     * Null if the element holds no name that changes.
     *
     * @param exists whether there is a key of this name; asked only where the text leaves doubt
     */
    public @Nullable Result rewrite(byte[] element, Predicate<Key> exists) {
        if (element.length < anchors.shortest()) {
            return null;
        }
        try {
            if (element.length > LONGEST_ELEMENT) {
                refuseIfFound(element, Obstacle.TOO_LONG, exists);
                return null;
            }
            String text = new String(element, ISO_8859_1);
            if (!Framing.isText(element)) {
                return inBinary(element, text, exists);
            }
            List<Span> spans = spans(text, References.MAX_ESCAPE_LAYERS, exists);
            // The search matches more loosely than the rewriter, so a name that it still finds was not understood.
            if (spans.size() != 1 || spans.get(0).to() - spans.get(0).from() < text.length()) {
                refuseIfFound(spans.isEmpty() ? element : splice(text, spans, true), Obstacle.UNCLEAR, exists);
            }
            return result(text, spans);
        } catch (Unrewritable e) {
            return new Result(List.of(e.name()), null, e.obstacle());
        }
    }

    /** Only a name that is the whole element has no framing around it. */
    private @Nullable Result inBinary(byte[] element, String text, Predicate<Key> exists) {
        Key whole = Key.of(element);
        Key renamed = element.length <= NameSearch.LONGEST_NAME ? renaming.apply(whole) : null;
        if (renamed != null && isCredible(whole, exists)) {
            Result result = result(text, spans(text, 0, exists));
            if (result == null || !renamed.equals(Key.of(Objects.requireNonNull(result.rewritten())))) {
                throw new Unrewritable(whole, Obstacle.BINARY);
            }
            return result;
        }
        refuseIfFound(element, Decompressor.nextFrame(element, 0) >= 0 ? Obstacle.COMPRESSED : Obstacle.BINARY, exists);
        return null;
    }

    private void refuseIfFound(byte[] element, Obstacle obstacle, Predicate<Key> exists) {
        Key name = references.find(element);
        if (name != null && isCredible(name, exists)) {
            throw new Unrewritable(name, obstacle);
        }
    }

    /** A match of a pattern such as {@code {<id>}:<rest>} proves little, so it must name a key. */
    private boolean isCredible(Key name, Predicate<Key> exists) {
        Key renamed = vague.isEmpty() ? null : renaming.apply(name);
        KeyPattern pattern = renamed == null ? null : renaming.patternOf(name, renamed);
        return pattern == null
                || !vague.contains(pattern)
                || (!Renaming.isUnrecognisable(pattern) && exists.test(name));
    }

    /** The names in the text and in its quoted strings, in order. */
    private List<Span> spans(String text, int layers, Predicate<Key> exists) {
        if (text.length() < anchors.shortest() || !mayHoldName(text)) {
            return List.of();
        }
        List<Span> spans = new ArrayList<>(1);
        int[] starts = anchors.starts(text);
        int quote = layers == 0 ? -1 : text.indexOf('"');
        int at = 0;
        for (int next = 0; next < starts.length || quote >= 0; ) {
            if (next < starts.length && starts[next] < at) {
                next++;
            } else if (quote >= 0 && quote < at) {
                quote = text.indexOf('"', at);
            } else if (quote >= 0 && (next == starts.length || quote < starts[next])) {
                int close = QuotedString.close(text, quote);
                if (close < 0) {
                    quote = -1;
                    continue;
                }
                if (close - quote > anchors.shortest()) {
                    QuotedString quoted = new QuotedString(text, quote, close);
                    List<Span> inner = spans(quoted.contents(), layers - 1, exists);
                    spans.addAll(inner.isEmpty() ? inner : quoted.outside(inner));
                }
                at = close + 1;
            } else {
                int start = starts[next++];
                int nextStart = next < starts.length ? starts[next] : text.length();
                Span span = new NameBounds(renaming, anchors, exists, text, start, nextStart).decide(at);
                if (span != null) {
                    spans.add(checked(span, text, exists));
                    at = span.to();
                }
            }
        }
        refuseIfCounted(text, spans);
        return spans;
    }

    private Span checked(Span span, String text, Predicate<Key> exists) {
        String replacement = span.replacement();
        if (replacement == null || !isCredible(span.name(), exists)) {
            return new Span(span.from(), span.to(), span.name(), null);
        }
        // In a rollback, Mapping.back has already checked that the name maps both ways.
        Key renamed = NameSearch.key(replacement, 0, replacement.length());
        if (renaming.toNew()
                && !span.name().equals(reverse.apply(renamed))
                && !span.name().equals(reverse.applyToStem(renamed))) {
            throw new Unrewritable(span.name(), Obstacle.NO_WAY_BACK);
        }
        if (span.to() - span.from() < text.length()) {
            String old = text.substring(span.from(), span.to());
            for (int at = 0; at < replacement.length(); at++) {
                if (anchors.isSeparator(replacement.charAt(at)) && old.indexOf(replacement.charAt(at)) < 0) {
                    throw new Unrewritable(span.name(), Obstacle.DELIMITER);
                }
            }
        }
        return span;
    }

    private static void refuseIfCounted(String text, List<Span> spans) {
        if (spans.isEmpty() || spans.get(0).to() - spans.get(0).from() == text.length()) {
            return;
        }
        List<Span> changing = new ArrayList<>(spans);
        changing.removeIf(span -> span.replacement() == null);
        Span counted = changing.isEmpty() ? null : Framing.counted(text, changing);
        if (counted != null) {
            throw new Unrewritable(counted.name(), Obstacle.LENGTH_PREFIXED);
        }
    }

    private static @Nullable Result result(String text, List<Span> spans) {
        List<Key> names = new ArrayList<>(spans.size());
        for (Span span : spans) {
            if (span.replacement() != null) {
                names.add(span.name());
            }
        }
        return names.isEmpty() ? null : new Result(names, splice(text, spans, false), null);
    }

    /** The text with each span replaced, or else with each left out. */
    private static byte[] splice(String text, List<Span> spans, boolean leftOut) {
        StringBuilder out = new StringBuilder(text.length() + 16);
        int at = 0;
        for (Span span : spans) {
            if (leftOut || span.replacement() != null) {
                out.append(text, at, span.from()).append(leftOut ? " " : span.replacement());
                at = span.to();
            }
        }
        return out.append(text, at, text.length()).toString().getBytes(ISO_8859_1);
    }
}
