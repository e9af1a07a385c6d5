package dev.retag.engine.check.traffic;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.retag.client.names.Key;
import dev.retag.client.names.Mapping;
import dev.retag.client.names.SlotSet;
import dev.retag.engine.catalogue.CatalogueStore;
import dev.retag.engine.redis.cluster.Cluster;
import dev.retag.redis.split.Relaxations;
import dev.retag.redis.traffic.KeyedOperation;
import dev.retag.redis.traffic.SeenOperation;
import dev.retag.redis.traffic.TrafficProfile;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The jobs that come before a plan. A proxy counts the application's names, which these jobs may have renamed since. */
record EarlierRenames(List<Step> jobs) {
    /** @param elsewhere whether it took its keys to another cluster */
    record Step(Mapping rules, SlotSet switched, boolean elsewhere, Relaxations relaxations) {}

    /** What a key of another cluster is called here. No rule matches it. */
    private static final Key GONE = Key.of("retag:elsewhere");

    /** The forgotten ones before this job. For a draft, whose job is empty, also the open ones, as far as they are switched. */
    static EarlierRenames of(Cluster cluster, String job) {
        return new EarlierRenames(new CatalogueStore(cluster)
                .glance().chain().stream()
                        .filter(entry -> !entry.isOpen()
                                || (job.isEmpty() && !entry.switched().isEmpty()))
                        .takeWhile(entry -> !entry.job().equals(job))
                        .map(entry -> new Step(
                                entry.rules(),
                                entry.switched(),
                                !entry.target().isEmpty(),
                                Relaxations.fromFields(entry.gate())))
                        .toList());
    }

    private Key nameNow(Key old) {
        Key name = old;
        for (Step job : jobs) {
            Key renamed = job.rules.forward(name);
            if (renamed != null && job.switched.hasSlotOf(renamed)) {
                if (job.elsewhere) {
                    return GONE;
                }
                name = renamed;
            }
        }
        return name;
    }

    /** Whether some job's plan lists this key, by the name that it had then. */
    boolean isIndependent(Key now) {
        Key name = now;
        for (int at = jobs.size() - 1; at >= 0; at--) {
            name = Objects.requireNonNullElse(jobs.get(at).rules.back(name), name);
            if (jobs.get(at).relaxations.isIndependent(name)) {
                return true;
            }
        }
        return false;
    }

    /**
     * The example of one new tag as it would read for another that the same rule has made, or null. A proxy keeps few
     * examples, so that of the customer ann must stand for bob.
     */
    @Nullable
    KeyedOperation onSibling(KeyedOperation example, Key tag) {
        Key first = example.keys().get(0);
        List<String> own = words(tagOf(first));
        List<String> other = words(tag);
        if (jobs.isEmpty() || own.size() != other.size()) {
            return null;
        }
        KeyedOperation renamed = example.renamed(key -> Key.of(words(key).stream()
                .map(word -> own.contains(word) ? other.get(own.indexOf(word)) : word)
                .collect(Collectors.joining())
                .getBytes(ISO_8859_1)));
        Key sibling = renamed.keys().get(0);
        return tag.equals(sibling.tag()) && jobs.stream().anyMatch(job -> areSiblings(job.rules, first, sibling))
                ? renamed
                : null;
    }

    private static boolean areSiblings(Mapping rules, Key one, Key other) {
        Key oneBefore = rules.back(one);
        Key otherBefore = oneBefore == null ? null : rules.back(other);
        return oneBefore != null && otherBefore != null && tagOf(oneBefore).equals(tagOf(otherBefore));
    }

    /** The text between colons and braces, and each of those. */
    private static List<String> words(Key name) {
        return List.of(new String(name.bytes(), ISO_8859_1).split("(?<=[:{}])|(?=[:{}])", -1));
    }

    /** The profile under the names that the keys have now. */
    TrafficProfile applyTo(TrafficProfile profile) {
        if (jobs.isEmpty()) {
            return profile;
        }
        double each = (double) profile.commands() / Math.max(1, profile.sample().size());
        Map<Key, Long> byTag = new HashMap<>(profile.commandsByTag());
        List<Key> sample = new ArrayList<>();
        for (Key old : profile.sample()) {
            Key name = nameNow(old);
            if (!name.equals(old)) {
                byTag.merge(tagOf(old), -Math.round(each), Long::sum);
                byTag.merge(tagOf(name), Math.round(each), Long::sum);
            }
            sample.add(name);
        }
        long gone = Math.round(each * Collections.frequency(sample, GONE));
        sample.removeIf(GONE::equals);
        byTag.entrySet().removeIf(tag -> tag.getValue() <= 0 || tag.getKey().equals(GONE));
        return new TrafficProfile(
                profile.atMs(),
                profile.durationMs(),
                profile.commands() - gone,
                byTag,
                profile.undercount(),
                sample,
                profile.operations().stream().flatMap(this::applyTo).toList(),
                profile.incomplete());
    }

    /** An operation on a tag that was split counts for each new tag in which it still has several keys. */
    private Stream<SeenOperation> applyTo(SeenOperation seen) {
        List<SeenOperation> now = new ArrayList<>();
        Map<Key, Long> untouched = new HashMap<>();
        Map<Key, Long> byTag = new HashMap<>(seen.callsByTag());
        // A proxy lists only the first few tags of an operation, and a job may have split another.
        jobs.stream()
                .flatMap(job -> job.rules.sources().stream())
                .map(source -> Key.of(source.prefix()).tag())
                .filter(tag -> tag != null && seen.on(tag) != null)
                .forEach(tag -> byTag.putIfAbsent(tag, 0L));
        byTag.forEach((tag, calls) -> {
            KeyedOperation before = Objects.requireNonNull(seen.on(tag));
            KeyedOperation after = before.renamed(this::nameNow);
            if (after.equals(before)) {
                untouched.put(tag, calls);
                return;
            }
            for (Key newTag :
                    after.keys().stream().map(EarlierRenames::tagOf).distinct().toList()) {
                KeyedOperation part = after.only(key -> newTag.equals(key.tag()));
                if (part.keys().size() > 1) {
                    now.add(new SeenOperation(
                            part, Map.of(newTag, calls), !newTag.equals(tag), seen.clients(), seen.lastSeenMs()));
                }
            }
        });
        if (!untouched.isEmpty() || seen.onMoreTags()) {
            now.add(new SeenOperation(seen.example(), untouched, seen.onMoreTags(), seen.clients(), seen.lastSeenMs()));
        }
        return now.stream();
    }

    private static Key tagOf(Key key) {
        return Objects.requireNonNullElse(key.tag(), key);
    }
}
