package dev.retag.engine.storednames;

import dev.retag.client.names.Key;
import dev.retag.client.names.Mapping;
import dev.retag.client.protocol.CatalogueEntry;
import dev.retag.client.protocol.ProxyName;
import dev.retag.engine.catalogue.CatalogueStore;
import dev.retag.engine.catalogue.Chain;
import dev.retag.engine.catalogue.RunningProxies;
import dev.retag.engine.plan.Plan;
import dev.retag.engine.redis.cluster.Cluster;
import dev.retag.engine.state.JobStore;
import dev.retag.engine.value.references.Renaming;
import java.util.Collection;
import java.util.Objects;
import java.util.Set;
import java.util.function.BiPredicate;

/**
 * The stored names that stay valid while the application is behind the proxy: those that keep their holder's new tag.
 * A script can follow such a name from its holder, and the proxy maps it. One that leaves the slot fails half way.
 */
public final class ProxiedNames implements BiPredicate<Key, Key> {
    private final Mapping mapping;
    private final Renaming renaming;
    private final boolean behindProxies;
    private volatile boolean found;

    public ProxiedNames(Cluster source, Plan plan) {
        this.mapping = plan.mapping();
        this.renaming = Renaming.toNew(
                mapping,
                new Chain(new CatalogueStore(source).glance())
                        .before(plan.job(), mapping).stream()
                                .map(CatalogueEntry::rules)
                                .toList());
        this.behindProxies = isBehindProxies(source, plan);
    }

    /** The ids that are registered at the gate, or else those of the proxies that will register once they see the job. */
    public static Set<String> clients(Cluster source, Plan plan) {
        Set<String> registered = new JobStore(source, plan.job()).clients().keySet();
        return registered.isEmpty() && new CatalogueStore(source).glance().isProxied()
                ? Set.copyOf(new RunningProxies(source, plan.job()).ids())
                : registered;
    }

    /**
     * The plan for a cutover through the gate. Behind proxies the application keeps its old names, so a rewrite waits
     * until it leaves them, and until then each stored name must be one that they can map.
     */
    public static Plan throughGate(Cluster source, Plan plan) {
        return plan.rewrites() && isBehindProxies(source, plan)
                ? new Plan(plan.job(), plan.mapping(), plan.accept(), false, plan.relaxations())
                : plan;
    }

    public static boolean isBehindProxies(Cluster source, Plan plan) {
        return areAllProxies(clients(source, plan));
    }

    /** Whether the gate has clients, and every one is a proxy. */
    public static boolean areAllProxies(Collection<String> clients) {
        return !clients.isEmpty() && clients.stream().allMatch(ProxyName::isProxy);
    }

    /** The old names that the plan changes, and those that the same keys had before earlier jobs. */
    Renaming renaming() {
        return renaming;
    }

    @Override
    public boolean test(Key holder, Key name) {
        Key now = renaming.afterEarlierJobs(name);
        if (!now.equals(name)) {
            // Only a proxy has understood this name since the earlier job, and no script has followed it to another
            // tag.
            return !shareATag(holder, now) || shareATag(afterwards(holder), afterwards(now));
        }
        Key newHolder = behindProxies ? mapping.forward(holder) : null;
        Key newName = newHolder == null ? null : mapping.forward(name);
        Key tag = newName == null ? null : newName.tag();
        boolean valid = newHolder != null && tag != null && tag.equals(newHolder.tag());
        if (valid) {
            found = true;
        }
        return valid;
    }

    private Key afterwards(Key name) {
        return Objects.requireNonNullElse(mapping.forward(name), name);
    }

    private static boolean shareATag(Key one, Key other) {
        return one.tag() != null && Objects.equals(one.tag(), other.tag());
    }

    /** Whether any name was passed over. */
    public boolean wereFound() {
        return found;
    }
}
