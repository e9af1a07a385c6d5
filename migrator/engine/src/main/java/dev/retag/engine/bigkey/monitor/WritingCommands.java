package dev.retag.engine.bigkey.monitor;

import dev.retag.engine.redis.wire.Command;
import dev.retag.engine.redis.wire.Commands;
import dev.retag.engine.redis.wire.ServerReply;
import dev.retag.redis.CommandSpec;
import dev.retag.redis.KeySpec;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Tells the commands that can change a key from those that only mention it. It asks the server about each once. */
final class WritingCommands {
    private final Commands node;
    private final Map<String, CommandSpec> specs = new ConcurrentHashMap<>();

    WritingCommands(Commands node) {
        this.node = node;
    }

    /** Answers from the cache alone, so a connection's thread may call it. */
    boolean isKnownNotToWrite(String command) {
        CommandSpec spec = specs.get(command);
        return spec != null && !spec.has("write");
    }

    /** A command whose keys the server does not describe may change any key that it mentions. */
    boolean changesKey(MonitoredWrite write) {
        CommandSpec spec = specs.get(write.name());
        if (spec == null) {
            ServerReply info = node.call(Command.of("COMMAND", "INFO", write.name()))
                    .items()
                    .get(0);
            if (info.isNil()) {
                return true;
            }
            spec = new CommandSpec(info);
            specs.put(write.name(), spec);
        }
        return spec.has("write")
                && (spec.keySpecs().isEmpty()
                        || spec.positions(write.line(), KeySpec.Use.WRITE).stream()
                                .anyMatch(write::isKey));
    }
}
