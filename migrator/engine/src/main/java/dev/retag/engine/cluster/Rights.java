package dev.retag.engine.cluster;

import dev.retag.client.names.Key;
import dev.retag.engine.RetagException;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** Finds out whether commands would be allowed, without running them. */
public final class Rights {
    private Rights() {}

    /**
     * Fails, naming each missing right, unless the user may run all of these. A server checks a command's rights when
     * it is queued, so each is queued in a transaction that is then discarded.
     */
    public static void require(Cluster cluster, List<Command> commands) {
        Set<String> missing = cluster.retrying(() -> refused(cluster, commands));
        if (!missing.isEmpty()) {
            throw RetagException.failed("The user may not use " + String.join(", ", missing) + " on " + cluster.access()
                    + ", so nothing was written. Grant that (docs/access.md has the smallest ACL) and run again.");
        }
    }

    private static Set<String> refused(Cluster cluster, List<Command> commands) {
        try (Link link = cluster.open(cluster.topology().primaries().get(0))) {
            // Outside a transaction the commands would really run.
            if (link.callAll(List.of(Command.of("MULTI"))).get(0).isError()) {
                return Set.of("MULTI");
            }
            Set<String> missing = new LinkedHashSet<>();
            List<Reply> replies = link.callAll(commands);
            for (int i = 0; i < replies.size(); i++) {
                Reply reply = replies.get(i);
                List<Object> words = commands.get(i).arguments();
                if (isAboutKeys(reply)) {
                    missing.add("keys such as " + Key.of((byte[]) words.get(1)));
                } else if (reply.isError("NOPERM") && reply.error().contains("channel")) {
                    missing.add("the channel " + Key.of((byte[]) words.get(1)));
                } else if (reply.isError("NOPERM") || reply.error().startsWith("ERR unknown command")) {
                    missing.add(commands.get(i).toString());
                }
            }
            return missing;
        }
    }

    static boolean isAboutKeys(Reply reply) {
        return reply.isError("NOPERM") && reply.error().matches("(?s).*access .*\\bkeys?\\b.*");
    }
}
