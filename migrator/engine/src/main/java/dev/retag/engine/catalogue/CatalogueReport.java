package dev.retag.engine.catalogue;

import dev.retag.client.names.Rule;
import dev.retag.client.protocol.Catalogue;
import dev.retag.engine.redis.cluster.Cluster;
import java.util.List;

/**
 * What the proxies serve.
 *
 * @param proxies the ids of those that are connected
 * @param jobs in the order in which a name is folded through them
 */
public record CatalogueReport(List<String> proxies, List<Served> jobs) {
    /** @param lastUsed when a proxy last saw an old name, in Unix milliseconds; 0 for never */
    public record Served(
            String job, String status, int switchedSlots, String target, long lastUsed, List<Rule> rules) {}

    public static CatalogueReport read(Cluster cluster) {
        Catalogue catalogue = new CatalogueStore(cluster).glance();
        return new CatalogueReport(
                catalogue.isProxied() ? new RunningProxies(cluster, "").ids() : List.of(),
                catalogue.chain().stream()
                        .map(entry -> new Served(
                                entry.job(),
                                entry.status().toString(),
                                entry.switched().size(),
                                entry.target(),
                                catalogue.lastUsed(entry.job()),
                                entry.rules().rules()))
                        .toList());
    }
}
