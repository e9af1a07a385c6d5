package dev.retag.proxy.names;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.retag.client.names.Key;
import dev.retag.client.names.KeyPattern;
import dev.retag.client.names.Mapping;
import dev.retag.client.names.SlotSet;
import dev.retag.client.names.Slots;
import dev.retag.client.protocol.Terms;
import dev.retag.redis.Glob;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** The live names of one epoch. As text, a name has one character for each byte. */
public final class Names {
    private final Terms terms;
    private final List<String> oldPrefixes;
    private final List<String> newPrefixes;
    private final Set<Key> oldTags;
    private final SlotSet oldSlots;

    public Names(Terms terms) {
        this.terms = terms;
        List<KeyPattern> sources = terms.mapping().sources();
        oldPrefixes =
                sources.stream().map(pattern -> text(Key.of(pattern.prefix()))).toList();
        newPrefixes = terms.mapping().targets().stream()
                .map(pattern -> text(Key.of(pattern.prefix())))
                .toList();
        oldTags = oldTags(terms.mapping());
        oldSlots = sources.stream().allMatch(pattern -> pattern.slot().isPresent())
                ? SlotSet.of(sources.stream()
                        .mapToInt(pattern -> pattern.slot().orElseThrow())
                        .toArray())
                : SlotSet.ALL;
    }

    /** The tags that the rules spell out in full. */
    public static Set<Key> oldTags(Mapping mapping) {
        Set<Key> tags = new TreeSet<>();
        mapping.sources().stream()
                .flatMap(pattern -> pattern.literals().stream())
                .map(literal -> Key.of(literal).tag())
                .filter(Objects::nonNull)
                .forEach(tags::add);
        return tags;
    }

    public static Key key(String name) {
        return Key.of(name.getBytes(ISO_8859_1));
    }

    public static String text(Key key) {
        return new String(key.bytes(), ISO_8859_1);
    }

    public Terms terms() {
        return terms;
    }

    public Mapping mapping() {
        return terms.mapping();
    }

    public long epoch() {
        return terms.epoch();
    }

    /** Whether new names live on another cluster. */
    public boolean hasTarget() {
        return terms.target() != null;
    }

    public boolean anySwitched() {
        return !terms.switched().isEmpty();
    }

    public boolean isSwitched(Key renamed) {
        return terms.switched().contains(renamed.slot());
    }

    /** The slots in which an old name can lie. */
    public SlotSet oldSlots() {
        return oldSlots;
    }

    /** Where a script with no keys runs: with the old names, if the rules say where those are. Else -1. */
    public int firstOldSlot() {
        return oldSlots.size() == Slots.COUNT
                ? -1
                : oldSlots.stream().findFirst().orElse(-1);
    }

    /** What clients call a key that a node holds; null for retag's own, and for the copy that is not live. */
    public @Nullable String visible(String stored, boolean onTarget) {
        if (stored.startsWith("retag:")) {
            return null;
        }
        Key key = key(stored);
        Key renamed = onTarget ? null : mapping().forward(key);
        if (renamed != null) {
            return isSwitched(renamed) ? null : stored;
        }
        Key old = onTarget == hasTarget() ? mapping().back(key) : null;
        if (old != null) {
            return isSwitched(key) ? text(old) : null;
        }
        return onTarget ? null : stored;
    }

    /** Whether some old name may start with this. */
    public boolean mayBeOld(String prefix) {
        return oldPrefixes.stream().anyMatch(old -> Glob.overlap(old, prefix));
    }

    /** Whether this is how a client that has moved on to the new names would begin a pattern. */
    public boolean asksForNew(String prefix) {
        return newPrefixes.stream().anyMatch(renamed -> !renamed.isEmpty() && prefix.startsWith(renamed));
    }

    /** What the stored name begins with, under either name, of every key that clients know by this prefix. */
    public String storedPrefix(String prefix) {
        String common = prefix;
        for (int rule = 0; rule < oldPrefixes.size(); rule++) {
            if (Glob.overlap(oldPrefixes.get(rule), prefix)) {
                int differs = Arrays.mismatch(
                        common.toCharArray(), newPrefixes.get(rule).toCharArray());
                common = differs < 0 ? common : common.substring(0, differs);
            }
        }
        return common;
    }

    /**
     * Whether a sharded channel is served as a plain one. Such a channel is used with keys that leave its slot, and a
     * plain one can be published to from any slot.
     */
    public boolean isUnsharded(Key channel) {
        Key tag = channel.tag();
        return (tag != null && oldTags.contains(tag)) || mapping().forward(channel) != null;
    }
}
