package dev.retag.engine.redis.cluster;

import dev.retag.client.names.Key;
import dev.retag.engine.redis.wire.Command;
import dev.retag.engine.redis.wire.Link;
import dev.retag.engine.redis.wire.ServerNode;
import dev.retag.engine.redis.wire.ServerReply;
import dev.retag.engine.redis.wire.TrackingCommands;
import java.util.List;

/** Something that an older, restricted or managed server may not offer, and that retag can do without. */
public enum Right {
    MEMORY,
    WAIT,
    TRACKING,

    /** With the COMMAND INFO that it takes to read its output. */
    MONITOR,

    PEXPIRETIME;

    /** Whether every primary offers it. Writes nothing. */
    boolean probe(Cluster cluster) {
        ClusterTopology topology = cluster.topology();
        for (ServerNode node : topology.primaries()) {
            Key scratch = OwnKeys.on(topology, node, "probe");
            boolean refused = false;
            List<ServerReply> replies = switch (this) {
                case MEMORY -> cluster.on(node).callAll(List.of(Command.of("MEMORY", "USAGE", scratch)));
                case PEXPIRETIME -> cluster.on(node).callAll(List.of(Command.of("PEXPIRETIME", scratch)));
                case WAIT -> cluster.on(node).callAll(List.of(Command.of("WAIT", 0, 1)));
                case MONITOR -> {
                    try (Link link = cluster.open(node)) {
                        List<Command> needed = List.of(Command.of("MONITOR"), Command.of("COMMAND", "INFO", "PING"));
                        refused =
                                !Rights.refusedCommands(link, needed, List.of()).isEmpty();
                        yield List.of();
                    }
                }
                case TRACKING -> {
                    try (Link link = cluster.open(node)) {
                        yield link.serving().callAll(TrackingCommands.setUp(List.of(scratch.bytes())));
                    }
                }
            };
            // A user who may read only the application's keys is refused the scratch key, not the command.
            if (refused || replies.stream().anyMatch(reply -> reply.isError() && !Rights.isAboutKeys(reply))) {
                return false;
            }
        }
        return true;
    }
}
