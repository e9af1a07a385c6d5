package dev.retag.proxy.upstream;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.retag.proxy.resp.Reply;
import dev.retag.proxy.route.Node;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** The nodes that may be refusing commands, because they are out of memory or busy with a script. Any thread may use it. */
public final class Refusals {
    private static final long REMEMBERED = SECONDS.toNanos(10);

    private final Map<Node, Long> suspectedAt = new ConcurrentHashMap<>();

    public static boolean isRefusal(Reply error) {
        return error.isError("OOM ") || error.isError("BUSY ");
    }

    public void onError(Node node, Reply error, long now) {
        if (isRefusal(error)) {
            suspect(node, now);
        }
    }

    public void suspect(Node node, long now) {
        suspectedAt.put(node, now);
    }

    public boolean isAnySuspected(long now) {
        if (!suspectedAt.isEmpty()) {
            suspectedAt.values().removeIf(time -> now - time > REMEMBERED);
        }
        return !suspectedAt.isEmpty();
    }

    public boolean isSuspected(Node node) {
        return suspectedAt.containsKey(node);
    }
}
