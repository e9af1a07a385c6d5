package dev.retag.engine.catalogue;

import dev.retag.client.names.Key;
import dev.retag.engine.redis.cluster.Cluster;
import dev.retag.engine.redis.wire.Command;
import dev.retag.engine.redis.wire.ServerReply;
import dev.retag.engine.redis.wire.TransientFault;
import dev.retag.redis.split.FailedOperation;
import java.util.List;

/** The operations that proxies have lately answered with CROSSSLOT. */
public final class FailedOperations {
    private FailedOperations() {}

    /** It does not wait for a node that is away, since a status must not. */
    public static List<FailedOperation> read(Cluster cluster) {
        Key hash = Key.of(FailedOperation.HASH);
        try {
            ServerReply stored = cluster.on(cluster.topology().owner(hash.slot()))
                    .callAll(List.of(Command.of("HGETALL", hash)))
                    .get(0);
            return stored.isError() ? List.of() : FailedOperation.read(stored.texts(), System.currentTimeMillis());
        } catch (TransientFault away) {
            cluster.stop().check();
            return List.of();
        }
    }

    public static List<FailedOperation> of(Cluster cluster, String job) {
        return read(cluster).stream().filter(failed -> failed.job().equals(job)).toList();
    }
}
