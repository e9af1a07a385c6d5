package dev.retag.engine.check;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.retag.client.names.Key;
import dev.retag.client.names.KeyPattern;
import dev.retag.client.names.Mapping;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A pattern of KEYS or SCAN, or an index's prefix, and whether a plan changes which keys it matches. */
final class Glob {
    /** A longer pattern is read this far, and then taken to match anything. That bounds the search. */
    private static final int MOST_STEPS = 512;

    /** What a made-up name holds where anything will do. */
    private static final char FILLER = '7';

    private static final BitSet ANY = allBut(-1);
    private static final BitSet NO_COLON = allBut(':');

    /** One byte of a set, or any number of them. */
    private record Token(BitSet bytes, boolean repeats) {}

    /** An old and a new name of which only one matches. */
    record Difference(Key oldName, Key newName, boolean matchedBefore) {
        @Override
        public String toString() {
            return matchedBefore
                    ? "matches " + oldName + " and not its new name " + newName
                    : "matches the new name " + newName + " and not the old " + oldName;
        }
    }

    private final List<Token> steps;

    private Glob(List<Token> steps) {
        this.steps = steps.size() <= MOST_STEPS
                ? steps
                : Stream.concat(steps.stream().limit(MOST_STEPS), Stream.of(new Token(ANY, true)))
                        .toList();
    }

    /** As the servers read it: {@code *}, {@code ?}, {@code [a-c]}, {@code [^a]}, and a backslash to escape. */
    static Glob of(Key pattern) {
        String text = new String(pattern.bytes(), ISO_8859_1);
        List<Token> steps = new ArrayList<>();
        for (int at = 0; at < text.length(); at++) {
            char c = text.charAt(at);
            if (c == '*' || c == '?') {
                steps.add(new Token(ANY, c == '*'));
            } else if (c == '[') {
                BitSet bytes = new BitSet();
                at = readClass(text, at + 1, bytes);
                steps.add(new Token(bytes, false));
            } else {
                steps.add(literal(c == '\\' && at + 1 < text.length() ? text.charAt(++at) : c));
            }
        }
        return new Glob(steps);
    }

    static Glob startingWith(byte[] prefix) {
        List<Token> steps = new ArrayList<>(literals(prefix));
        steps.add(new Token(ANY, true));
        return new Glob(steps);
    }

    /** Returns the position of the closing bracket. */
    private static int readClass(String text, int start, BitSet bytes) {
        boolean negated = text.startsWith("^", start);
        int at = negated ? start + 1 : start;
        for (; at < text.length() && text.charAt(at) != ']'; at++) {
            char c = text.charAt(at);
            if (c == '\\' && at + 1 < text.length()) {
                bytes.set(text.charAt(++at));
            } else if (at + 2 < text.length() && text.charAt(at + 1) == '-') {
                at += 2;
                bytes.set(Math.min(c, text.charAt(at)), Math.max(c, text.charAt(at)) + 1);
            } else {
                bytes.set(c);
            }
        }
        if (negated) {
            bytes.flip(0, 256);
        }
        return at;
    }

    /** Whether it spells out a hash tag that no old name has, as a watcher of the job or code made ready for it would. */
    boolean isMeantForNewNames(Mapping mapping) {
        return steps.contains(literal('{'))
                && sampleNames(List.of(this), mapping.sources()).noneMatch(this::matches);
    }

    boolean matches(Key key) {
        byte[] name = key.bytes();
        int step = 0;
        int star = -1;
        int resume = 0;
        for (int at = 0; at < name.length; ) {
            if (step < steps.size() && steps.get(step).repeats) {
                star = step++;
                resume = at;
            } else if (step < steps.size() && steps.get(step).bytes.get(name[at] & 0xff)) {
                step++;
                at++;
            } else if (star >= 0) {
                step = star + 1;
                at = ++resume;
            } else {
                return false;
            }
        }
        return steps.stream().skip(step).allMatch(Token::repeats);
    }

    /**
     * A key that one of {@code before} matches under its old name and none of {@code after} under its new one, or the
     * reverse. The key is made up from the patterns and the rules: the keys that an application clears by pattern are
     * seldom there to be listed.
     */
    static Optional<Difference> difference(Mapping mapping, List<Glob> before, List<Glob> after) {
        Stream<Key> oldNames = sampleNames(before, mapping.sources());
        Stream<Key> viaNewNames =
                sampleNames(after, mapping.targets()).map(mapping::back).filter(Objects::nonNull);
        return Stream.concat(oldNames, viaNewNames)
                .flatMap(old -> {
                    Key renamed = mapping.forward(old);
                    boolean matched = before.stream().anyMatch(glob -> glob.matches(old));
                    return renamed == null || matched == after.stream().anyMatch(glob -> glob.matches(renamed))
                            ? Stream.empty()
                            : Stream.of(new Difference(old, renamed, matched));
                })
                .findFirst();
    }

    private static Stream<Key> sampleNames(List<Glob> globs, List<KeyPattern> patterns) {
        return globs.stream()
                .flatMap(glob -> patterns.stream().flatMap(pattern -> glob.shared(stepsOf(pattern)).stream()));
    }

    /** A placeholder becomes one byte or more, so that a made-up name has no empty part. */
    private static List<Token> stepsOf(KeyPattern pattern) {
        List<byte[]> literals = pattern.literals();
        List<Token> steps = new ArrayList<>(literals(literals.get(0)));
        for (int i = 1; i < literals.size(); i++) {
            BitSet bytes = pattern.spansColons(i - 1) ? ANY : NO_COLON;
            steps.add(new Token(bytes, false));
            steps.add(new Token(bytes, true));
            steps.addAll(literals(literals.get(i)));
        }
        return steps;
    }

    /** A shortest name that both match, by a breadth-first search over pairs of positions. */
    private Optional<Key> shared(List<Token> theirs) {
        int width = theirs.size() + 1;
        Set<Integer> seen = new HashSet<>();
        Deque<Map.Entry<Integer, String>> queue = new ArrayDeque<>(List.of(Map.entry(0, "")));
        while (!queue.isEmpty()) {
            Map.Entry<Integer, String> next = queue.poll();
            int state = next.getKey();
            if (!seen.add(state)) {
                continue;
            }
            Token a = state / width < steps.size() ? steps.get(state / width) : null;
            Token b = state % width < theirs.size() ? theirs.get(state % width) : null;
            if (a == null && b == null) {
                return Optional.of(Key.of(next.getValue().getBytes(ISO_8859_1)));
            }
            if (a != null && a.repeats) {
                queue.addFirst(Map.entry(state + width, next.getValue()));
            }
            if (b != null && b.repeats) {
                queue.addFirst(Map.entry(state + 1, next.getValue()));
            }
            if (a != null && b != null && a.bytes.intersects(b.bytes)) {
                BitSet both = (BitSet) a.bytes.clone();
                both.and(b.bytes);
                char taken = both.get(FILLER) ? FILLER : (char) both.nextSetBit(0);
                queue.add(Map.entry(state + (a.repeats ? 0 : width) + (b.repeats ? 0 : 1), next.getValue() + taken));
            }
        }
        return Optional.empty();
    }

    private static List<Token> literals(byte[] bytes) {
        return IntStream.range(0, bytes.length)
                .mapToObj(i -> literal(bytes[i] & 0xff))
                .toList();
    }

    private static Token literal(int value) {
        BitSet bytes = new BitSet();
        bytes.set(value);
        return new Token(bytes, false);
    }

    private static BitSet allBut(int value) {
        BitSet bytes = new BitSet();
        IntStream.range(0, 256).filter(each -> each != value).forEach(bytes::set);
        return bytes;
    }
}
