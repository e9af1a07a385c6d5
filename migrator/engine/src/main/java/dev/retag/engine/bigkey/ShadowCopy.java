package dev.retag.engine.bigkey;

import dev.retag.client.names.Key;
import dev.retag.engine.Progress;
import dev.retag.engine.bigkey.monitor.Monitors;
import dev.retag.engine.bigkey.shadow.LiveKey;
import dev.retag.engine.bigkey.shadow.Shadow;
import dev.retag.engine.keyspace.NamePair;
import dev.retag.engine.keyspace.NameReading;
import dev.retag.engine.keyspace.Namespace;
import dev.retag.engine.keyspace.StandbyWrites;
import dev.retag.engine.keyspace.StoredKey;
import dev.retag.engine.pace.Pacer;
import dev.retag.engine.redis.cluster.Cluster;
import dev.retag.engine.redis.cluster.Dump;
import dev.retag.engine.redis.feed.CallCounts;
import dev.retag.engine.redis.wire.Command;
import dev.retag.engine.redis.wire.Commands;
import dev.retag.engine.redis.wire.ServerNode;
import dev.retag.engine.redis.wire.ServerReply;
import dev.retag.engine.state.Contents;
import dev.retag.engine.state.Receipt;
import dev.retag.engine.value.format.Fingerprint;
import dev.retag.engine.value.references.References;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One key's {@link Shadow}, in its standby name's slot. Used by one thread at a time. */
public final class ShadowCopy {
    private final NamePair pair;
    private final Namespace standby;
    private final TemporaryKey temporary;
    private final References.@Nullable First search;
    private final Shadow shadow;
    private Pacer pacer = Pacer.NONE;
    private Contents sealed = Contents.ABSENT;

    ShadowCopy(
            NamePair pair,
            StandbyWrites writes,
            TemporaryKey temporary,
            References.@Nullable First search,
            Monitors monitors,
            Progress progress) {
        this.pair = pair;
        this.standby = writes.standby();
        this.temporary = temporary;
        this.search = search;
        CallCounts calls = writes.calls();
        Cluster cluster = standby.other().cluster();
        Key name = standby.other().name(pair);
        ServerNode node = cluster.topology().owner(name.slot());
        Commands paced = commands -> {
            List<ServerReply> replies = cluster.on(node).callAll(commands);
            long bytes = replies.stream().mapToLong(ServerReply::size).sum();
            progress.read(0, bytes);
            pacer.spent(bytes);
            return replies;
        };
        LiveKey live =
                new LiveKey(paced, name, () -> monitors.watch(cluster, node, name), () -> calls.read(cluster, node));
        this.shadow = Shadow.of(live, temporary.asShadow(calls), search == null ? element -> {} : search);
    }

    public NamePair pair() {
        return pair;
    }

    /** This, {@link #seal} and {@link #wasWritten} may throw {@link ShadowLost}. */
    public Shadow.Lag turn(Pacer pace) {
        pacer = pace;
        pace.admit(0);
        return shadow.turn();
    }

    /** Makes the shadow equal to the live name. False if that is still being written. */
    public boolean seal(Pacer pace) {
        pacer = pace;
        Fingerprint value = shadow.seal();
        Cluster cluster = standby.other().cluster();
        long deadline = cluster.call(Dump.deadlineOf(cluster, standby.other().name(pair)))
                .number();
        sealed = value == null || deadline == -2 ? Contents.ABSENT : new Contents(value, Math.max(0, deadline));
        return !sealed.isAbsent();
    }

    /** Whether a change that was reported after the seal was a write. Only a field's expiry is not. */
    public boolean wasWritten(Pacer pace) {
        pacer = pace;
        return !shadow.hadFieldDeadlines() || shadow.wasWritten();
    }

    /** Whether the standby name is still absent. */
    public boolean hasRoom() {
        return standby.cluster().call(Command.of("EXISTS", standby.name(pair))).number() == 0;
    }

    /** The key as far as it is known: its live contents only once it is sealed. */
    public StoredKey key() {
        NameReading live = new NameReading(
                NameReading.State.READ, Dump.ABSENT, sealed, standby.other().now(pair));
        boolean silent = sealed.value() != null && sealed.value().isStream();
        Key reference = search == null ? null : search.name();
        return new StoredKey(pair, live, NameReading.ASSUMED_ABSENT, Receipt.NONE, reference, silent, -1);
    }

    TemporaryKey temporary() {
        return temporary;
    }

    void stopFollowing() {
        shadow.close();
    }
}
