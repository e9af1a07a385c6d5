package dev.retag.cli.command;

import dev.retag.cli.text.Table;
import dev.retag.cli.text.Text;
import dev.retag.client.names.Key;
import dev.retag.engine.Report;
import dev.retag.engine.catalogue.Chain;
import dev.retag.engine.redis.cluster.Cluster;
import java.util.List;

/** Where keys live now, asked by the names that the application uses. */
record LocateReport(List<Entry> keys) implements Report {
    /**
     * @param node the primary's address, or the URL of the cluster that the key has moved to
     * @param jobs those that have renamed it, in order
     */
    record Entry(String key, String live, int slot, String node, List<String> jobs) {}

    static LocateReport of(Cluster cluster, String prefix, List<String> names) {
        Chain chain = Chain.withGates(cluster);
        return new LocateReport(names.stream()
                .map(name -> Key.parse(prefix + name))
                .map(key -> {
                    Chain.Location found = chain.locate(key);
                    int slot = found.name().slot();
                    String node = found.target().isEmpty()
                            ? cluster.retrying(
                                    () -> cluster.topology().owner(slot).address())
                            : found.target();
                    return new Entry(key.toString(), found.name().toString(), slot, node, found.jobs());
                })
                .toList());
    }

    String text() {
        Table table = new Table("Key", "Live name", ">Slot", "Node", "Moved by");
        keys.forEach(entry -> table.row(entry.key, entry.live, entry.slot, entry.node, String.join(", ", entry.jobs)));
        return new Text().table(table).toString();
    }
}
