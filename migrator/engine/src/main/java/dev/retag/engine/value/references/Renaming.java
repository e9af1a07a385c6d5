package dev.retag.engine.value.references;

import dev.retag.client.names.Key;
import dev.retag.client.names.KeyPattern;
import dev.retag.client.names.Mapping;
import dev.retag.client.names.SlotSet;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A mapping in one direction, as it applies to names that stand in values.
 *
 * @param slots only the keys whose new names fall in these count
 * @param earlier the rules of the jobs that lead to this one, in order. A value may hold a name from before any of them
 */
public record Renaming(Mapping mapping, boolean toNew, SlotSet slots, List<Mapping> earlier) {
    /** What an application might append to a stem. Two of them show that the rest of a name is carried over. */
    private static final List<byte[]> SUFFIXES =
            List.of(Key.of(":0").bytes(), Key.of(":x:y").bytes());

    public static Renaming toNew(Mapping mapping) {
        return toNew(mapping, List.of());
    }

    /** For a search. A rewrite takes names through one job only. */
    public static Renaming toNew(Mapping mapping, List<Mapping> earlier) {
        return new Renaming(mapping, true, SlotSet.ALL, earlier);
    }

    public static Renaming toOld(Mapping mapping, SlotSet slots) {
        return new Renaming(mapping, false, slots, List.of());
    }

    public Renaming reverse() {
        return new Renaming(mapping, !toNew, slots, List.of());
    }

    /** The patterns of the names that change. A rule that only takes keys to another cluster has none. */
    public List<KeyPattern> patterns() {
        List<KeyPattern> all = toNew ? mapping.sources() : mapping.targets();
        Stream<KeyPattern> own = IntStream.range(0, all.size())
                .filter(rule -> !withoutStars(mapping.sources().get(rule))
                        .equals(withoutStars(mapping.targets().get(rule))))
                .mapToObj(all::get);
        return Stream.concat(own, earlier.stream().flatMap(job -> job.sources().stream()))
                .toList();
    }

    /** What the key of this name is called after the earlier jobs. */
    public Key afterEarlierJobs(Key stored) {
        Key name = stored;
        for (Mapping job : earlier) {
            name = Objects.requireNonNullElse(job.forward(name), name);
        }
        return name;
    }

    private static String withoutStars(KeyPattern pattern) {
        return pattern.toString().replace("*>", ">");
    }

    /** What the name becomes, or null if it does not change. */
    public @Nullable Key apply(Key name) {
        Key other = toNew ? mapping.forward(afterEarlierJobs(name)) : mapping.back(name);
        if (other == null || other.equals(name) || (!toNew && mapping.ruleOf(name) != Mapping.UNMATCHED)) {
            return null;
        }
        return slots.equals(SlotSet.ALL) || slots.contains((toNew ? other : name).slot()) ? other : null;
    }

    /** Whether the plan knows this name, which {@link #apply} does not change: it is kept, or renamed already. */
    boolean leaves(Key name) {
        return mapping.ruleOf(name) != Mapping.UNMATCHED || (toNew && mapping.back(name) != null);
    }

    boolean keeps(Key name) {
        int rule = mapping.ruleOf(afterEarlierJobs(name));
        return rule == Mapping.KEPT
                || (rule == Mapping.UNMATCHED && earlier.stream().anyMatch(job -> job.ruleOf(name) == Mapping.KEPT));
    }

    /**
     * What a stem becomes, or null. A stem is the part that a family's names share before a colon, with its hash tag, such
     * as a queue's {@code {bull}:mail}. It is no key, but applications store it and build keys from it.
     */
    @Nullable
    Key applyToStem(Key stem) {
        Key result = null;
        for (byte[] suffix : stem.tag() == null ? List.<byte[]>of() : SUFFIXES) {
            byte[] name = Arrays.copyOf(stem.bytes(), stem.length() + suffix.length);
            System.arraycopy(suffix, 0, name, stem.length(), suffix.length);
            Key renamed = apply(Key.of(name));
            int length = renamed == null ? -1 : renamed.length() - suffix.length;
            if (renamed == null
                    || length < 0
                    || !Arrays.equals(renamed.bytes(), length, renamed.length(), suffix, 0, suffix.length)) {
                return null;
            }
            Key shared = Key.of(Arrays.copyOf(renamed.bytes(), length));
            if (shared.tag() == null || (result != null && !result.equals(shared))) {
                return null;
            }
            result = shared;
        }
        return result;
    }

    /** The pattern that a name which {@link #apply} changes has. */
    KeyPattern patternOf(Key name, Key renamed) {
        return (toNew ? mapping.sources() : mapping.targets()).get(mapping.ruleOf(toNew ? name : renamed));
    }

    /**
     * The patterns that ordinary text can match: those with no letter or digit of their own, and new ones that have lost
     * both the braces and the text of the old tag, such as {@code cache:<rest>}.
     */
    List<KeyPattern> vague() {
        List<KeyPattern> vague = new ArrayList<>();
        for (int rule = 0; rule < mapping.sources().size(); rule++) {
            KeyPattern pattern = (toNew ? mapping.sources() : mapping.targets()).get(rule);
            Key glob = Key.of(pattern.glob());
            Key oldTag = Key.of(mapping.sources().get(rule).glob()).tag();
            if (hasNoWord(pattern)
                    || (oldTag != null && glob.tag() == null && !glob.toString().contains(oldTag.toString()))) {
                vague.add(pattern);
            }
        }
        return vague;
    }

    private static boolean hasNoWord(KeyPattern pattern) {
        for (byte[] literal : pattern.literals()) {
            for (byte each : literal) {
                if (each < 0 || Character.isLetterOrDigit(each)) {
                    return false;
                }
            }
        }
        return true;
    }

    /** A pattern whose names cannot be told from ordinary text, having no word and no hash tag; or null. */
    public @Nullable KeyPattern unrecognisable() {
        return patterns().stream()
                .filter(Renaming::isUnrecognisable)
                .findFirst()
                .orElse(null);
    }

    static boolean isUnrecognisable(KeyPattern pattern) {
        return hasNoWord(pattern) && Key.of(pattern.glob()).tag() == null;
    }
}
