package dev.retag.engine.keyspace;

import dev.retag.engine.Clock;
import dev.retag.engine.redis.cluster.Cluster;
import dev.retag.engine.redis.wire.Command;
import dev.retag.engine.redis.wire.ServerNode;
import dev.retag.engine.redis.wire.ServerReply;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Which nodes raise no {@code del} event, which an application can take for a logout. Thread-safe. */
final class DeleteEvents {
    /** An application can turn the events on as it starts. */
    private static final long TRUSTED_MS = 100;

    private record Answer(boolean silent, long askedAt) {}

    private final Cluster cluster;
    private final Clock clock;
    private final Map<ServerNode, Answer> answers = new HashMap<>();
    private boolean denied;

    DeleteEvents(Cluster cluster) {
        this.cluster = cluster;
        this.clock = Clock.of(cluster.stop());
    }

    /** Whether the node has just shown that it publishes no event for a delete. False where CONFIG GET is denied. */
    synchronized boolean deletesSilently(ServerNode node) {
        Answer answer = answers.get(node);

        if (!denied && (answer == null || clock.millis() - answer.askedAt > TRUSTED_MS)) {
            ServerReply setting = cluster.on(node)
                    .callAll(List.of(Command.of("CONFIG", "GET", "notify-keyspace-events")))
                    .get(0);
            denied = setting.isError();
            answer = new Answer(
                    !denied && setting.texts().values().stream().anyMatch(DeleteEvents::isSilent), clock.millis());
            answers.put(node, answer);
        }
        return !denied && answer != null && answer.silent;
    }

    /** K and E choose the channels, and g, or A for all, has them carry deletes. */
    static boolean isSilent(String flags) {
        return !flags.matches(".*[KE].*") || !flags.matches(".*[gA].*");
    }
}
