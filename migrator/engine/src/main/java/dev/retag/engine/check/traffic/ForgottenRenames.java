package dev.retag.engine.check.traffic;

import dev.retag.client.names.Key;
import dev.retag.client.names.Mapping;
import dev.retag.engine.catalogue.CatalogueStore;
import dev.retag.engine.catalogue.Chain;
import dev.retag.engine.redis.cluster.Cluster;
import dev.retag.redis.traffic.KeyedOperation;
import dev.retag.redis.traffic.SeenOperation;
import dev.retag.redis.traffic.TrafficProfile;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

/** The forgotten jobs of a cluster. A proxy counts the application's names, which these jobs may have renamed since. */
record ForgottenRenames(List<Step> jobs) {
    /** @param elsewhere whether it took its keys to another cluster */
    record Step(Mapping rules, boolean elsewhere) {}

    /** What a key of another cluster is called here. No rule matches it. */
    private static final Key GONE = Key.of("retag:elsewhere");

    /** Those that come before this job, which may be none of them. */
    static ForgottenRenames of(Cluster cluster, String job) {
        return new ForgottenRenames(new Chain(new CatalogueStore(cluster).glance())
                .forgotten().stream()
                        .takeWhile(entry -> !entry.job().equals(job))
                        .map(entry -> new Step(entry.rules(), !entry.target().isEmpty()))
                        .toList());
    }

    private Key nameNow(Key old) {
        Key name = old;
        for (Step job : jobs) {
            Key renamed = job.rules.forward(name);
            if (renamed != null && job.elsewhere) {
                return GONE;
            }
            name = renamed == null ? name : renamed;
        }
        return name;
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
        seen.callsByTag().forEach((tag, calls) -> {
            KeyedOperation before = Objects.requireNonNull(seen.on(tag));
            KeyedOperation after = before.renamed(this::nameNow);
            if (after.equals(before)) {
                untouched.put(tag, calls);
                return;
            }
            for (Key newTag : after.keys().stream()
                    .map(ForgottenRenames::tagOf)
                    .distinct()
                    .toList()) {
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
