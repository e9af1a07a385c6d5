package dev.retag.engine.check;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.retag.client.names.Key;
import dev.retag.client.names.KeyPattern;
import dev.retag.client.names.Mapping;
import dev.retag.engine.plan.Plan;
import dev.retag.engine.redis.cluster.Cluster;
import dev.retag.engine.redis.cluster.ClusterPair;
import dev.retag.engine.redis.cluster.KeyScan;
import dev.retag.engine.redis.cluster.OwnKeys;
import dev.retag.engine.redis.cluster.Rights;
import dev.retag.engine.redis.wire.Link;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/** Whether an ACL's key patterns cover the names that a job uses on one cluster. */
final class KeyRights {
    /** An ACL lets a name with this in it through only by a wildcard, which then covers the real names too. */
    private static final String UNLIKELY = "~q7";

    private final Cluster source;
    private final Plan plan;
    private final boolean hasOldNames;
    private final boolean hasNewNames;

    KeyRights(ClusterPair clusters, Plan plan, Cluster cluster) {
        this.source = clusters.source();
        this.plan = plan;
        this.hasOldNames = cluster.equals(clusters.source());
        this.hasNewNames = cluster.equals(clusters.target());
    }

    /** Some of the names that this node refuses. Only an ACL that picks among the matches of a rule costs a scan. */
    List<Key> refusedAt(Link link) {
        List<Key> plain = new ArrayList<>(examples("1"));
        plain.add(OwnKeys.inSlot(0, plan.job() + ":0"));
        List<Key> refused = Rights.refusedKeys(link, plain);
        return refused.isEmpty()
                        && !Rights.refusedKeys(link, examples(UNLIKELY)).isEmpty()
                ? firstRefusedName(link)
                : refused;
    }

    private List<Key> examples(String placeholder) {
        List<KeyPattern> patterns = new ArrayList<>(hasOldNames ? plan.mapping().sources() : List.of());
        patterns.addAll(hasNewNames ? plan.mapping().targets() : List.of());
        return patterns.stream()
                .map(pattern -> Key.of(pattern.literals().stream()
                        .map(literal -> new String(literal, ISO_8859_1))
                        .collect(Collectors.joining(placeholder))
                        .getBytes(ISO_8859_1)))
                .toList();
    }

    private List<Key> firstRefusedName(Link link) {
        Mapping mapping = plan.mapping();
        try (KeyScan scan = new KeyScan(source, KeyScan.Scope.of(mapping.sources()), "")) {
            for (List<Key> page = scan.next(); page != null; page = scan.next()) {
                List<Key> names = new ArrayList<>();
                for (Key old : page) {
                    Key renamed = mapping.forward(old);
                    if (renamed != null && hasOldNames) {
                        names.add(old);
                    }
                    if (renamed != null && hasNewNames) {
                        names.add(renamed);
                    }
                }
                List<Key> refused = Rights.refusedKeys(link, names);
                if (!refused.isEmpty()) {
                    return refused.subList(0, 1);
                }
            }
        }
        return List.of();
    }
}
