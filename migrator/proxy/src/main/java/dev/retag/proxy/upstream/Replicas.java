package dev.retag.proxy.upstream;

import dev.retag.proxy.io.Futures;
import dev.retag.proxy.resp.Request;
import dev.retag.proxy.route.Naming;
import dev.retag.proxy.route.Node;
import dev.retag.proxy.route.Topology;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Which replicas may serve reads: none, until they are watched. One loop watches, and any thread may ask. */
public final class Replicas {
    private static final Logger LOG = LoggerFactory.getLogger(Replicas.class);
    private static final long PERIOD_MS = 250;
    private static final Request INFO = Request.of("INFO", "replication");

    private final Map<Node, ReplicaProgress> progress = new ConcurrentHashMap<>();
    private final Set<Node> askedPrimaries = new HashSet<>();
    private volatile boolean watched;
    private boolean warned;

    public void watch(Backend control, Supplier<Naming> naming) {
        watched = true;
        control.loop().every(PERIOD_MS, () -> askPrimaries(control, naming.get()));
    }

    public boolean areWatched() {
        return watched;
    }

    /** Whether a reply took so long that what was known of its replica when it was asked has run out. */
    public static boolean isLate(long sentAt, long now) {
        return now - sentAt > ReplicaProgress.MAX_LAG;
    }

    /** One that has caught up, or null. The same seed gets the same one, so that a client's reads do not go back in time. */
    public @Nullable Node choose(Backend backend, Node primary, Naming naming, int seed) {
        Topology topology = backend.topology();
        List<Node> replicas = topology.cluster(primary.onTarget()).replicasOf(primary);
        for (int i = 0; i < replicas.size(); i++) {
            Node replica = replicas.get(Math.floorMod(seed + i, replicas.size()));
            ReplicaProgress known = progress.get(replica);
            if (known != null
                    && known.isCaughtUp(
                            primary, naming, topology.stamp(), backend.loop().nanoTime())
                    && !backend.isTroubled(replica)) {
                return replica;
            }
        }
        return null;
    }

    private void askPrimaries(Backend control, Naming naming) {
        Topology topology = control.topology();
        long now = control.loop().nanoTime();
        progress.keySet().removeIf(node -> !topology.isListed(node));
        for (Node primary : topology.primaries(naming)) {
            List<Node> replicas = topology.cluster(primary.onTarget()).replicasOf(primary);
            if (replicas.isEmpty() || !askedPrimaries.add(primary)) {
                continue;
            }
            Futures.then(control.askAsProxy(primary, INFO), info -> {
                askedPrimaries.remove(primary);
                if (info.isError("NOPERM") && !warned) {
                    warned = true;
                    LOG.warn("Reads stay on the primaries, because the proxy's user may not run INFO. Give it +info");
                }
                ReplicaProgress.Mark mark =
                        ReplicaProgress.Mark.of(primary, naming, topology.stamp(), now, info.text());
                if (mark != null) {
                    replicas.forEach(replica -> ask(control, replica, mark));
                }
            });
        }
    }

    private void ask(Backend control, Node replica, ReplicaProgress.Mark mark) {
        ReplicaProgress known = progress.computeIfAbsent(replica, any -> new ReplicaProgress());
        if (!known.asking) {
            known.asking = true;
            Futures.then(control.askAsProxy(replica, INFO), info -> {
                known.asking = false;
                known.update(mark, info.text());
            });
        }
    }
}
