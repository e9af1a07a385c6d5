package dev.retag.engine.plan;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.retag.client.names.Key;
import dev.retag.client.names.KeyPattern;
import dev.retag.client.names.Mapping;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Finds a name that two sets of rules both claim, as an old name or a new one. */
public final class Overlap {
    private static final int ANYTHING = -1;
    private static final int MAX_STEPS = 20_000;

    /** What stands in a placeholder where nothing else must. A digit fits every kind. */
    private static final char FILLER = '7';

    private final int[] one;
    private final int[] other;
    private final Predicate<Key> claimedByBoth;
    private final StringBuilder name = new StringBuilder();
    private int steps;

    private Overlap(KeyPattern one, KeyPattern other, Predicate<Key> claimedByBoth) {
        this.one = symbols(one);
        this.other = symbols(other);
        this.claimedByBoth = claimedByBoth;
    }

    /**
     * Such a name, or null. Both have their old names in one cluster.
     *
     * @param oneHere whether the first has its new names there too
     * @param otherHere the same for the second; if neither has, they are taken to share a target
     */
    public static @Nullable Key of(Mapping one, boolean oneHere, Mapping other, boolean otherHere) {
        Predicate<Key> oneOld = key -> one.forward(key) != null;
        Predicate<Key> oneNew = key -> one.back(key) != null;
        Predicate<Key> otherOld = key -> other.forward(key) != null;
        Predicate<Key> otherNew = key -> other.back(key) != null;
        Key found = shared(one.sources(), other.sources(), oneOld.and(otherOld));
        if (found == null && oneHere) {
            found = shared(one.targets(), other.sources(), oneNew.and(otherOld));
        }
        if (found == null && otherHere) {
            found = shared(one.sources(), other.targets(), oneOld.and(otherNew));
        }
        if (found == null && oneHere == otherHere) {
            found = shared(one.targets(), other.targets(), oneNew.and(otherNew));
        }
        if (found == null) {
            found = sharedExample(
                    other, key -> (otherHere == oneHere && oneNew.test(key)) || (otherHere && oneOld.test(key)));
        }
        return found != null
                ? found
                : sharedExample(
                        one, key -> (otherHere == oneHere && otherNew.test(key)) || (oneHere && otherOld.test(key)));
    }

    /** A new name of the earlier rules that the later ones move again, or null. */
    public static @Nullable Key movedAgain(Mapping earlier, Mapping later) {
        Predicate<Key> moved = key -> later.forward(key) != null;
        Key found = shared(earlier.targets(), later.sources(), moved.and(key -> earlier.back(key) != null));
        return found != null ? found : sharedExample(earlier, moved);
    }

    /** A name that both give to a key, or null. */
    public static @Nullable Key ofNewNames(Mapping one, Mapping other) {
        Predicate<Key> otherNew = key -> other.back(key) != null;
        Key found = shared(one.targets(), other.targets(), otherNew.and(key -> one.back(key) != null));
        found = found != null ? found : sharedExample(one, otherNew);
        return found != null ? found : sharedExample(other, key -> one.back(key) != null);
    }

    /** A new name with a bucket in it cannot be made up, only worked out from an old one. */
    private static @Nullable Key sharedExample(Mapping mapping, Predicate<Key> claimed) {
        return mapping.sources().stream()
                .map(source -> mapping.forward(example(source)))
                .filter(renamed -> renamed != null && claimed.test(renamed))
                .findFirst()
                .orElse(null);
    }

    /** A name that the pattern matches, unless it has a bucket. */
    public static Key example(KeyPattern pattern) {
        return Key.of(pattern.literals().stream()
                .map(literal -> new String(literal, ISO_8859_1))
                .collect(Collectors.joining(String.valueOf(FILLER)))
                .getBytes(ISO_8859_1));
    }

    private static @Nullable Key shared(List<KeyPattern> ones, List<KeyPattern> others, Predicate<Key> claimedByBoth) {
        for (KeyPattern one : ones) {
            for (KeyPattern other : others) {
                Key found = new Overlap(one, other, claimedByBoth).search(0, 0);
                if (found != null) {
                    return found;
                }
            }
        }
        return null;
    }

    /** Lays the two patterns over each other in every way, and lets the rules judge each name that results. */
    private @Nullable Key search(int i, int j) {
        if (i == one.length && j == other.length) {
            Key candidate = Key.of(name.toString().getBytes(ISO_8859_1));
            return claimedByBoth.test(candidate) ? candidate : null;
        }
        if (i == one.length || j == other.length || steps++ > MAX_STEPS) {
            return null;
        }
        if (one[i] != ANYTHING && other[j] != ANYTHING && one[i] != other[j]) {
            return null;
        }
        int known = Math.max(one[i], other[j]);
        name.append(known == ANYTHING ? FILLER : (char) known);
        Key found = search(i + 1, j + 1);
        if (found == null && one[i] == ANYTHING) {
            found = search(i, j + 1);
        }
        if (found == null && other[j] == ANYTHING) {
            found = search(i + 1, j);
        }
        name.setLength(name.length() - 1);
        return found;
    }

    private static int[] symbols(KeyPattern pattern) {
        IntStream.Builder symbols = IntStream.builder();
        List<byte[]> literals = pattern.literals();
        for (int i = 0; i < literals.size(); i++) {
            if (i > 0) {
                symbols.add(ANYTHING);
            }
            for (byte each : literals.get(i)) {
                symbols.add(Byte.toUnsignedInt(each));
            }
        }
        return symbols.build().toArray();
    }
}
