package dev.retag.proxy.route;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNullElse;

import dev.retag.client.names.Key;
import dev.retag.client.names.KeyPattern;
import dev.retag.client.names.Mapping;
import dev.retag.client.names.SlotSet;
import dev.retag.client.names.Slots;
import dev.retag.redis.Glob;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The live name of every key, by all jobs in their order. Immutable, and swapped whole. Only the last job that moves a
 * key can still be switching it. As text, a name has one character for each byte.
 */
public final class Naming {
    public static final Naming NONE = new Naming(List.of());

    private static final String OWN_PREFIX = "retag:";

    private final JobNames[] jobs;

    private final List<JobNames> all;
    private final JobIndex byOldName;

    /** Counts the jobs from the last, since a name is taken back through them in that order. */
    private final JobIndex byNewName;

    private final List<SlotSet> oldSlots;
    private final SlotSet anyOldSlots;
    private final long stamp;
    private final List<String> oldPrefixes;
    private final List<String> newPrefixes;
    private final Set<Key> oldTags = new HashSet<>();
    private final int firstOldSlot;
    private final boolean anySwitched;
    private final boolean usesTarget;
    private final boolean hasIndependent;

    public Naming(List<JobNames> all) {
        jobs = all.toArray(JobNames[]::new);
        this.all = List.of(jobs);
        byOldName = new JobIndex(all.stream().map(JobNames::patterns).toList());
        byNewName = new JobIndex(IntStream.range(0, jobs.length)
                .mapToObj(place -> fromLast(place).mapping().targets())
                .toList());
        oldSlots = all.stream().map(job -> job.oldSlots()).toList();
        anyOldSlots = oldSlots.stream().reduce(SlotSet.NONE, SlotSet::union);
        firstOldSlot = oldSlots.stream()
                .filter(slots -> slots.size() < Slots.COUNT)
                .flatMapToInt(SlotSet::stream)
                .findFirst()
                .orElse(-1);
        stamp = all.stream().mapToLong(JobNames::epoch).sum();
        oldPrefixes = prefixes(all, Mapping::sources);
        newPrefixes = prefixes(all, Mapping::targets);
        all.forEach(job -> oldTags.addAll(job.oldTags()));
        anySwitched = all.stream().anyMatch(job -> !job.switched().isEmpty());
        usesTarget =
                all.stream().anyMatch(job -> job.onTarget() && !job.switched().isEmpty());
        hasIndependent = all.stream().anyMatch(job -> job.relaxations().hasIndependent());
    }

    private static List<String> prefixes(List<JobNames> jobs, Function<Mapping, List<KeyPattern>> side) {
        return jobs.stream()
                .flatMap(job -> side.apply(job.mapping()).stream())
                .map(pattern -> text(Key.of(pattern.prefix())))
                .toList();
    }

    public static Key key(String name) {
        return Key.of(name.getBytes(ISO_8859_1));
    }

    public static String text(Key key) {
        return new String(key.bytes(), ISO_8859_1);
    }

    public List<JobNames> jobs() {
        return all;
    }

    /** Finds the jobs that can move a name, or list it as independent. */
    public JobIndex index() {
        return byOldName;
    }

    private int next(Key name, int after) {
        return after == jobs.length - 1 ? -1 : byOldName.next(name, after);
    }

    private JobNames fromLast(int place) {
        return jobs[jobs.length - 1 - place];
    }

    public Location locate(Key asked) {
        Key name = asked;
        Key oldName = asked;
        JobNames mover = null;
        JobNames first = null;
        for (int at = next(name, -1); at >= 0; at = next(name, at)) {
            JobNames job = jobs[at];
            Key renamed = job.mapping().forward(name);
            if (renamed == null) {
                continue;
            }
            first = first == null ? job : first;
            if (!job.switched().contains(renamed.slot())) {
                int place = Location.placeOf(name, mover != null && mover.onTarget());
                return new Location(
                        asked, name, place, renamed, Location.placeOf(renamed, job.onTarget()), job, name, first);
            }
            mover = job;
            oldName = name;
            name = renamed;
        }
        int place = Location.placeOf(name, mover == null ? isNewNameOnTarget(name) : mover.onTarget());
        return new Location(asked, name, place, name, place, mover, oldName, first);
    }

    /** For a client that has moved on to the new names. */
    private boolean isNewNameOnTarget(Key name) {
        for (int at = usesTarget ? byNewName.next(name, -1) : -1; at >= 0; at = byNewName.next(name, at)) {
            JobNames job = fromLast(at);
            if (job.onTarget()
                    && job.switched().contains(name.slot())
                    && job.mapping().back(name) != null) {
                return true;
            }
        }
        return false;
    }

    /** The key's name before any job renamed it. The name itself if none did. */
    public Key original(Key name) {
        Key older = name;
        for (int at = byNewName.next(older, -1); at >= 0; at = byNewName.next(older, at)) {
            older = requireNonNullElse(fromLast(at).mapping().back(older), older);
        }
        return older;
    }

    /** Whether this is an old name that a later job gives to a key again. */
    public boolean isGivenBack(Key name) {
        boolean old = false;
        for (JobNames job : jobs) {
            if (old && job.mapping().back(name) != null) {
                return true;
            }
            old |= job.mapping().forward(name) != null;
        }
        return false;
    }

    /** What clients call a key that a node holds; null for retag's own, and for a copy that is not live. */
    public @Nullable String visible(String stored, boolean onTarget) {
        if (stored.startsWith(OWN_PREFIX)) {
            return null;
        }
        Key key = key(stored);
        Location location = locate(original(key));
        return location.live().equals(key) && location.isOnTarget() == onTarget ? text(location.asked()) : null;
    }

    /** Whether some job's plan lists the key, by the name that it had when that job began. */
    public boolean isIndependent(Key asked) {
        Key name = asked;
        for (int job = hasIndependent ? next(name, -1) : -1; job >= 0; job = next(name, job)) {
            if (jobs[job].relaxations().isIndependent(name)) {
                return true;
            }
            name = requireNonNullElse(jobs[job].mapping().forward(name), name);
        }
        return false;
    }

    public boolean hasIndependent() {
        return hasIndependent;
    }

    public boolean isEmpty() {
        return oldPrefixes.isEmpty();
    }

    public boolean anySwitched() {
        return anySwitched;
    }

    /** Whether some live name is on the target cluster. */
    public boolean usesTarget() {
        return usesTarget;
    }

    /** Changes at every switch, and is the same in every proxy. */
    public long stamp() {
        return stamp;
    }

    /** The jobs that can have an old name in this slot. */
    public List<JobNames> jobsIn(int slot) {
        return IntStream.range(0, jobs.length)
                .filter(job -> oldSlots.get(job).contains(slot))
                .mapToObj(job -> jobs[job])
                .toList();
    }

    public boolean mayHoldOldNames(int slot) {
        return anyOldSlots.contains(slot);
    }

    /** The slot of the node that the application used to talk to, if the rules say which that is. Else -1. */
    public int firstOldSlot() {
        return firstOldSlot;
    }

    /** Whether some old name may start with this. */
    public boolean mayBeOld(String prefix) {
        return oldPrefixes.stream().anyMatch(old -> Glob.overlap(old, prefix));
    }

    /** Whether this is how a client that has moved on to the new names would begin a pattern. */
    public boolean asksForNew(String prefix) {
        return newPrefixes.stream().anyMatch(renamed -> !renamed.isEmpty() && prefix.startsWith(renamed));
    }

    /** What the stored name begins with, under any of its names, of every key that clients know by this prefix. */
    public String storedPrefix(String prefix) {
        String common = prefix;
        for (int rule = 0; rule < oldPrefixes.size(); rule++) {
            if (Glob.overlap(oldPrefixes.get(rule), common)) {
                int differs = Arrays.mismatch(
                        common.toCharArray(), newPrefixes.get(rule).toCharArray());
                common = differs < 0 ? common : common.substring(0, differs);
            }
        }
        return common;
    }

    public List<String> oldPrefixes() {
        return oldPrefixes;
    }

    public Set<Key> oldTags() {
        return oldTags;
    }

    /** Whether a shard channel shares its tag with keys that leave its slot. */
    public boolean isLeftBehind(Key channel) {
        Key tag = channel.tag();
        return (tag != null && oldTags.contains(tag)) || locate(channel).moves();
    }
}
