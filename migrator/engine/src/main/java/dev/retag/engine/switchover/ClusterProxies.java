package dev.retag.engine.switchover;

import dev.retag.client.names.SlotSet;
import dev.retag.engine.catalogue.JobEntry;
import dev.retag.engine.catalogue.RunningProxies;
import dev.retag.engine.redis.wire.ServerNode;
import dev.retag.engine.state.JobLock;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * A job's proxies, as a switch reaches them in the cluster.
 *
 * @param running on the cluster that has the live names
 * @param next the slots that the switch would leave switched
 */
public record ClusterProxies(RunningProxies running, JobEntry entry, JobLock lock, SlotSet next)
        implements ProxyFence.Nodes {
    @Override
    public void mark() {
        entry.markSwitch(lock, next);
        // A proxy that says so after this reading has the mark before it serves.
        entry.refresh();
    }

    @Override
    public ProxyFence.Listing list() {
        List<RunningProxies.Connection> found = new ArrayList<>();
        boolean denied = false;
        for (ServerNode node : running.cluster().topology().primaries()) {
            Optional<List<RunningProxies.Connection>> listed = running.on(node);
            listed.ifPresent(found::addAll);
            denied |= listed.isEmpty();
        }
        return new ProxyFence.Listing(found, denied && entry.catalogue().isProxied());
    }

    @Override
    public boolean kill(List<RunningProxies.Connection> connections) {
        return running.kill(connections);
    }
}
