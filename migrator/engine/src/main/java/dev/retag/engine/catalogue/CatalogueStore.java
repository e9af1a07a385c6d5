package dev.retag.engine.catalogue;

import dev.retag.client.names.Key;
import dev.retag.client.protocol.Catalogue;
import dev.retag.engine.RetagException;
import dev.retag.engine.redis.cluster.Cluster;
import dev.retag.engine.redis.cluster.ClusterTopology;
import dev.retag.engine.redis.wire.Command;
import dev.retag.engine.redis.wire.Script;
import dev.retag.engine.redis.wire.ServerReply;
import dev.retag.engine.redis.wire.TransientFault;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;

/** The copies of the {@link Catalogue} on a cluster's primaries. */
public record CatalogueStore(Cluster cluster) {
    private static final Script MERGE = Script.load(Catalogue.class, "catalogue.lua");
    private static final Script ERASE = Script.load(CatalogueStore.class, "erase.lua");

    /** The newest of the copies that can be had at once. A primary that is away, or that refuses, is left out. */
    public Catalogue glance() {
        List<Map<String, String>> copies = new ArrayList<>();
        for (Key key : keys()) {
            try {
                ServerReply copy = cluster.on(cluster.topology().owner(key.slot()))
                        .callAll(List.of(Command.of("HGETALL", key)))
                        .get(0);
                copies.add(copy.isError() ? Map.of() : copy.texts());
            } catch (TransientFault away) {
                cluster.stop().check();
            }
        }
        return newest(copies);
    }

    /** Changes the catalogue, and returns once every primary's copy is up to date. */
    public Catalogue update(UnaryOperator<Catalogue> change) {

        // A proxy asks the primaries of this moment, each for the copy in its first slot.
        cluster.retrying(cluster::refresh);
        List<Key> keys = keys();
        List<Map<String, String>> copies =
                cluster
                        .callAll(keys.stream()
                                .map(key -> Command.of("HGETALL", key))
                                .toList())
                        .stream()
                        .map(ServerReply::texts)
                        .toList();
        Catalogue changed = change.apply(newest(copies));
        List<Command> writes = new ArrayList<>();
        for (int i = 0; i < keys.size(); i++) {
            List<String> arguments = changed.arguments(copies.get(i));
            if (!arguments.isEmpty()) {
                writes.add(MERGE.on(List.of(keys.get(i)), arguments.toArray()));
            }
        }
        cluster.callAll(writes).forEach(ServerReply::orThrow);
        return changed;
    }

    /** Erases a job's entry without a trace. False if a proxy has run, which would take that for a loss and mend it. */
    boolean erase(String job) {
        return cluster
                .callAll(keys().stream()
                        .map(key -> ERASE.on(List.of(key), Catalogue.fieldOf(job)))
                        .toList())
                .stream()
                .allMatch(reply -> reply.number() == 1);
    }

    private List<Key> keys() {
        ClusterTopology topology = cluster.topology();
        return topology.primaries().stream()
                .map(node -> Catalogue.keyIn(
                        topology.slotsOf(node).stream().findFirst().orElseThrow()))
                .toList();
    }

    private static Catalogue newest(List<Map<String, String>> copies) {
        try {
            Catalogue newest = Catalogue.EMPTY;
            for (Map<String, String> copy : copies) {
                newest = newest.merge(copy);
            }
            return newest;
        } catch (IllegalArgumentException e) {
            throw RetagException.refused(String.valueOf(e.getMessage()));
        }
    }
}
