package dev.retag.engine.check;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.retag.client.names.Key;
import dev.retag.client.names.KeyPattern;
import dev.retag.client.names.Mapping;
import dev.retag.redis.Glob;
import dev.retag.redis.Glob.Token;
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

/** An old and a new name of which only one matches a pattern of KEYS or SCAN, or an index's prefix. */
record GlobDifference(Key oldName, Key newName, boolean matchedBefore) {
    /** A longer pattern is read this far, and then taken to match anything. That bounds the search. */
    private static final int MAX_TOKENS = 512;

    /** What a made-up name holds where anything will do. */
    private static final char FILLER = '7';

    private static final BitSet ANY = allBut(-1);
    private static final BitSet NO_COLON = allBut(':');

    @Override
    public String toString() {
        return matchedBefore
                ? "matches " + oldName + " and not its new name " + newName
                : "matches the new name " + newName + " and not the old " + oldName;
    }

    /** Whether it spells out a hash tag that no old name has, as a watcher of the job or code made ready for it would. */
    static boolean isMeantForNewNames(Glob glob, Mapping mapping) {
        Glob bounded = glob.shortenedTo(MAX_TOKENS);
        return bounded.tokens().contains(literal('{'))
                && sampleNames(List.of(bounded), mapping.sources()).noneMatch(bounded::matches);
    }

    /**
     * A key that one of {@code oldGlobs} matches under its old name and none of {@code newGlobs} under its new one, or the
     * reverse. The key is made up from the patterns and the rules: the keys that an application clears by pattern are
     * seldom there to be listed.
     */
    static Optional<GlobDifference> find(Mapping mapping, List<Glob> oldGlobs, List<Glob> newGlobs) {
        List<Glob> before =
                oldGlobs.stream().map(glob -> glob.shortenedTo(MAX_TOKENS)).toList();
        List<Glob> after =
                newGlobs.stream().map(glob -> glob.shortenedTo(MAX_TOKENS)).toList();
        Stream<Key> oldNames = sampleNames(before, mapping.sources());
        Stream<Key> viaNewNames =
                sampleNames(after, mapping.targets()).map(mapping::back).filter(Objects::nonNull);
        return Stream.concat(oldNames, viaNewNames)
                .flatMap(old -> {
                    Key renamed = mapping.forward(old);
                    boolean matched = before.stream().anyMatch(glob -> glob.matches(old));
                    return renamed == null || matched == after.stream().anyMatch(glob -> glob.matches(renamed))
                            ? Stream.empty()
                            : Stream.of(new GlobDifference(old, renamed, matched));
                })
                .findFirst();
    }

    private static Stream<Key> sampleNames(List<Glob> globs, List<KeyPattern> patterns) {
        return globs.stream()
                .map(Glob::tokens)
                .flatMap(tokens -> patterns.stream().flatMap(pattern -> shared(tokens, stepsOf(pattern)).stream()));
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
    private static Optional<Key> shared(List<Token> steps, List<Token> theirs) {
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
            if (a != null && a.repeats()) {
                queue.addFirst(Map.entry(state + width, next.getValue()));
            }
            if (b != null && b.repeats()) {
                queue.addFirst(Map.entry(state + 1, next.getValue()));
            }
            if (a != null && b != null && a.bytes().intersects(b.bytes())) {
                BitSet both = (BitSet) a.bytes().clone();
                both.and(b.bytes());
                char taken = both.get(FILLER) ? FILLER : (char) both.nextSetBit(0);
                queue.add(
                        Map.entry(state + (a.repeats() ? 0 : width) + (b.repeats() ? 0 : 1), next.getValue() + taken));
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
