package dev.retag.engine.redis.wire;

import java.util.List;

/** Somewhere to send commands: a cluster, one of its nodes, or one connection. */
public interface Commands {
    /** One pipeline. Error replies are returned in their places. */
    List<ServerReply> callAll(List<Command> commands);

    /** Throws {@link ServerError} on an error reply. */
    default ServerReply call(Command command) {
        return callAll(List.of(command)).get(0).orThrow();
    }
}
