package dev.retag.engine.redis.wire;

import dev.retag.client.names.Key;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Who gave a reply, and to what.
 *
 * @param culprit the one of the command's keys that an error is about, if that is known
 */
record Origin(ServerNode node, Command command, @Nullable Key culprit) {
    /** Such as {@code 10.0.0.7:6379 answered DUMP on {t}:order:1}. */
    @Override
    public String toString() {
        List<Key> keys = culprit != null ? List.of(culprit) : command.keys();
        // A script's first keys are retag's own, and the application's say more.
        Key named = keys.stream()
                .filter(key -> !key.toString().startsWith("retag:"))
                .findFirst()
                .orElse(keys.isEmpty() ? null : keys.get(0));
        return node + " answered " + command
                + (named == null ? "" : " on " + named)
                + (keys.size() > 1 ? " (one of its " + keys.size() + " keys)" : "");
    }
}
