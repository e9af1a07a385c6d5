package dev.retag.client.names;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.retag.client.names.PatternException.Field;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A plan's {@code keep} list and rules, as a function from old names to new ones and back. Immutable. */
public final class Mapping {
    /** From {@link #ruleOf}: the key is listed in {@code keep}, or is one of retag's own. */
    public static final int KEPT = -1;

    /** From {@link #ruleOf}: no pattern matches the key. */
    public static final int UNMATCHED = -2;

    private static final byte[] OWN_PREFIX = "retag:".getBytes(US_ASCII);

    private final List<String> keep;
    private final List<Rule> rules;
    private final KeyPattern[] kept;
    private final KeyPattern[] sources;
    private final KeyPattern[] targets;
    private final boolean oneToOne;

    private Mapping(List<String> keep, List<Rule> rules) {
        this.keep = keep;
        this.rules = rules;
        this.kept = new KeyPattern[keep.size()];
        this.sources = new KeyPattern[rules.size()];
        this.targets = new KeyPattern[rules.size()];
        Arrays.setAll(kept, i -> new PatternParser(keep.get(i), Field.KEEP, i).source());
        for (int i = 0; i < sources.length; i++) {
            sources[i] = new PatternParser(rules.get(i).from(), Field.FROM, i).source();
            targets[i] = new PatternParser(rules.get(i).to(), Field.TO, i).target(sources[i]);
        }
        this.oneToOne = areOneToOne(targets);
    }

    /** Compiles the patterns; throws {@link PatternException} for the first that is faulty. */
    public static Mapping of(List<String> keep, List<Rule> rules) {
        return new Mapping(List.copyOf(keep), List.copyOf(rules));
    }

    /** Reads the gate's {@code plan} field; throws {@link IllegalArgumentException} if it is not one. */
    public static Mapping fromJson(String json) {
        return MappingJson.read(json);
    }

    /** The gate's {@code plan} field. Equal mappings give equal text. */
    public String toJson() {
        return MappingJson.write(this);
    }

    /** The patterns of keys that stay, as written. */
    public List<String> keep() {
        return keep;
    }

    /** The patterns of keys that stay. */
    public List<KeyPattern> kept() {
        return List.of(kept);
    }

    /** The rules, as written. */
    public List<Rule> rules() {
        return rules;
    }

    /** Each rule's {@code from}. */
    public List<KeyPattern> sources() {
        return List.of(sources);
    }

    /** Each rule's {@code to}. */
    public List<KeyPattern> targets() {
        return List.of(targets);
    }

    /** The new name of a key, or null if it is kept or unmatched. */
    public @Nullable Key forward(Key old) {
        byte[] name = old.bytes();
        for (int i = 0; i < sources.length; i++) {
            int[] parts = sources[i].capture(name);
            if (parts != null) {
                return isKept(old) ? null : Key.of(targets[i].fill(name, parts));
            }
        }
        return null;
    }

    /** The index of the rule that moves this key, or {@link #KEPT}, or {@link #UNMATCHED}. */
    public int ruleOf(Key old) {
        if (isKept(old)) {
            return KEPT;
        }
        for (int i = 0; i < sources.length; i++) {
            if (sources[i].matches(old)) {
                return i;
            }
        }
        return UNMATCHED;
    }

    /**
     * The old name that {@link #forward} turns into this one, or null. If several do, it is always the same one, from
     * the earliest rule, so {@code back(forward(key))} differs from the key for all the others. A name that starts with
     * {@code retag:} has no way back, so a key that would land among retag's own shows as a collision.
     */
    public @Nullable Key back(Key renamed) {
        byte[] name = renamed.bytes();
        if (isOwn(name)) {
            return null;
        }
        Undoing undoing = new Undoing(renamed);
        for (int i = 0; i < targets.length; i++) {
            undoing.rule = i;
            if (targets[i].read(name, undoing)) {
                return undoing.old;
            }
        }
        return null;
    }

    /**
     * Whether {@link #back} turns {@code renamed} into {@code old} again. {@code renamed} must be what {@link #forward}
     * makes of {@code old}. For most rules the patterns alone prove it, which saves a job 3% of its CPU.
     */
    public boolean mapsBack(Key old, Key renamed) {
        return oneToOne ? !isOwn(renamed.bytes()) : old.equals(back(renamed));
    }

    /** Whether a new name can come from only one rule, and by that rule from only one old name. */
    private static boolean areOneToOne(KeyPattern[] targets) {
        byte[][] prefixes = Arrays.stream(targets).map(KeyPattern::prefix).toArray(byte[][]::new);
        // A prefix then stands right before the first of those that start with it.
        Arrays.sort(prefixes, Arrays::compareUnsigned);
        return Arrays.stream(targets).allMatch(KeyPattern::hasOneReading)
                && IntStream.range(1, prefixes.length).noneMatch(i -> Bytes.standsAt(prefixes[i], 0, prefixes[i - 1]));
    }

    /** Tries a reading of a new name. A class, because a JVM's first compiler makes each closure by a slow call. */
    private final class Undoing implements Predicate<int[]> {
        private final Key renamed;
        int rule;

        @Nullable
        Key old;

        Undoing(Key renamed) {
            this.renamed = renamed;
        }

        @Override
        public boolean test(int[] parts) {
            old = Key.of(sources[rule].fill(renamed.bytes(), parts));
            return renamed.equals(forward(old));
        }
    }

    private boolean isKept(Key key) {
        for (KeyPattern pattern : kept) {
            if (pattern.matches(key)) {
                return true;
            }
        }
        return isOwn(key.bytes());
    }

    static boolean isOwn(byte[] name) {
        return Bytes.standsAt(name, 0, OWN_PREFIX);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Mapping mapping && keep.equals(mapping.keep) && rules.equals(mapping.rules);
    }

    @Override
    public int hashCode() {
        return Objects.hash(keep, rules);
    }

    @Override
    public String toString() {
        return toJson();
    }
}
