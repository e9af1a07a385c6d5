package dev.retag.engine.redis.cluster;

import dev.retag.engine.redis.wire.Command;
import dev.retag.engine.redis.wire.Commands;
import dev.retag.engine.redis.wire.ServerReply;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The connections of one node. */
public final class NodeClients {
    /** A line of CLIENT LIST. */
    public record Client(Map<String, String> fields) {
        public String address() {
            return fields.getOrDefault("addr", "");
        }

        public String name() {
            return fields.getOrDefault("name", "");
        }

        public long number(String field) {
            return Long.parseLong(fields.getOrDefault(field, "0"));
        }
    }

    private NodeClients() {}

    /** Empty where CLIENT LIST is not allowed. {@code type} is "normal" or "pubsub". */
    public static Optional<List<Client>> of(Commands node, String type) {
        ServerReply reply = node.callAll(List.of(Command.of("CLIENT", "LIST", "TYPE", type)))
                .get(0);
        return reply.isError()
                ? Optional.empty()
                : Optional.of(reply.text().lines().map(NodeClients::client).toList());
    }

    private static Client client(String line) {
        Map<String, String> fields = new HashMap<>();
        for (String field : line.split(" ", -1)) {
            int equals = field.indexOf('=');
            if (equals > 0) {
                fields.put(field.substring(0, equals), field.substring(equals + 1));
            }
        }
        return new Client(fields);
    }
}
