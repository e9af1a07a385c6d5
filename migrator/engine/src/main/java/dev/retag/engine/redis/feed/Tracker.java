package dev.retag.engine.redis.feed;

import dev.retag.client.names.Key;
import dev.retag.engine.redis.cluster.Cluster;
import dev.retag.engine.redis.cluster.OwnKeys;
import dev.retag.engine.redis.cluster.ReplicaBarrier;
import dev.retag.engine.redis.wire.Command;
import dev.retag.engine.redis.wire.Link;
import dev.retag.engine.redis.wire.ServerNode;
import dev.retag.engine.redis.wire.ServerReply;
import dev.retag.engine.redis.wire.TrackingCommands;
import dev.retag.engine.redis.wire.TransientFault;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One node's change feed: the names of changed keys, by CLIENT TRACKING in broadcast mode. */
final class Tracker implements AutoCloseable {
    private static final List<Command> PING = List.of(Command.of("PING"));

    private final Cluster cluster;
    private final Link link;
    private final Key canary;
    private @Nullable DeadMansSwitch guard;
    private volatile boolean flushed;
    private volatile boolean sawCanary;

    private Tracker(Cluster cluster, ServerNode node) {
        this.cluster = cluster;
        this.canary = OwnKeys.on(cluster.topology(), node, "canary");
        this.link = cluster.open(node);
    }

    /** Starts the feed, which is not to be trusted before {@link #prove}. The listener runs on the connection's thread. */
    static Tracker open(Cluster cluster, ServerNode node, List<byte[]> prefixes, Consumer<Key> changed) {
        Tracker tracker = new Tracker(cluster, node);
        try {
            tracker.guard = DeadMansSwitch.guarding(cluster, tracker.link);
            tracker.link.onUnasked(push -> tracker.receive(push.items(), changed));
            List<byte[]> watched = new ArrayList<>(prefixes);
            watched.add(tracker.canary.bytes());
            tracker.link.serving().callAll(TrackingCommands.setUp(watched)).forEach(ServerReply::orThrow);
            return tracker;
        } catch (RuntimeException e) {
            tracker.close();
            throw e;
        }
    }

    /** Makes a test write, and returns once it and every earlier write have been reported. */
    void prove() {
        cluster.on(link.node()).call(ReplicaBarrier.touch(canary));
        barrierOf(List.of(this)).pass();
        if (!sawCanary) {
            throw TransientFault.outage(link.node() + " accepts CLIENT TRACKING but did not report a test write", null);
        }
    }

    private void receive(List<ServerReply> push, Consumer<Key> changed) {
        if (!push.get(0).text().equals("invalidate")) {
            return;
        }
        if (push.get(1).isNil()) {
            flushed = true;
            return;
        }
        for (ServerReply name : push.get(1).items()) {
            Key key = Key.of(name.bytes());
            if (key.equals(canary)) {
                sawCanary = true;
            } else {
                changed.accept(key);
            }
        }
    }

    /** The barrier of these trackers, and of any that are added to the list before it is first passed. */
    static SharedBarrier barrierOf(List<Tracker> trackers) {
        return new SharedBarrier(() -> {
            List<Supplier<List<ServerReply>>> pongs =
                    trackers.stream().map(tracker -> tracker.link.send(PING)).toList();
            for (int i = 0; i < pongs.size(); i++) {
                trackers.get(i).link.served(pongs.get(i).get()).get(0).orThrow();
            }
            trackers.forEach(Tracker::confirm);
        });
    }

    /** Throws {@link TransientFault} if a change may have gone unreported. */
    void confirm() {
        if (flushed) {
            throw TransientFault.change(link.node() + " was flushed");
        }
        if (!link.isOpen()) {
            throw TransientFault.change("the change feed of " + link.node() + " was lost");
        }
    }

    @Override
    public void close() {
        link.close();
        if (guard != null) {
            guard.close();
        }
    }
}
