package dev.retag.engine.state;

import dev.retag.client.names.Key;
import dev.retag.client.names.Mapping;
import dev.retag.client.names.SlotSet;
import dev.retag.client.protocol.ProxyName;
import dev.retag.engine.redis.cluster.Cluster;
import dev.retag.engine.redis.cluster.ReplicaBarrier;
import dev.retag.engine.redis.cluster.TopologyStamp;
import dev.retag.engine.redis.wire.Command;
import dev.retag.engine.redis.wire.Script;
import dev.retag.engine.redis.wire.ServerNode;
import dev.retag.engine.redis.wire.ServerReply;
import dev.retag.redis.split.Relaxations;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** retag's side of the gate. docs/internals/gate.md describes the clients' side. */
public final class GateStore {
    private static final Script OPEN = JobLock.owned("open.lua");
    private static final Script RECOVER = JobLock.owned("recover.lua");
    private static final Script HOLD = JobLock.owned("hold.lua");
    private static final Script COMMIT = JobLock.owned("commit.lua");
    private static final Script FORGET = JobLock.owned("forget.lua");
    private static final Script RELEASE = Script.load(GateStore.class, "change.lua", "release.lua");
    private static final Script DURABLE = Script.load(GateStore.class, "durable.lua");
    private static final Script RELAX = Script.load(GateStore.class, "relax.lua");
    private static final Script DROP = JobLock.owned("drop.lua");

    /**
     * What a gate tells its clients, apart from its epoch and switched slots.
     *
     * @param target the target cluster's URL, or empty
     */
    public record Definition(Mapping mapping, String target, Duration clientLease) {}

    /**
     * The arguments of commit.lua.
     *
     * @param unheld -1 if the attempt set a hold, which must still stand; else the most clients that may be registered
     * @param request the id of the cutover request that must still stand, or empty
     */
    public record Commit(String attempt, int unheld, SlotSet switched, Change change, String request) {}

    private final JobStore store;
    private final Cluster cluster;

    public GateStore(JobStore store) {
        this.store = store;
        this.cluster = store.cluster();
    }

    /** Creates the gate, or gives an aborted job's gate new rules, along with the change that starts the job. */
    public void open(JobLock lock, Change start, Definition gate, ReceiptLayout layout, long lastEpoch) {
        lock.run(
                cluster,
                OPEN,
                store.keys("gate", "layout"),
                start.toJson(),
                gate.mapping().toJson(),
                gate.target(),
                gate.clientLease().toMillis(),
                layout.encode(),
                lastEpoch);
        makeDurable();
    }

    /** Sets the gate to this epoch and these slots, creating it if it is gone, along with the change. */
    public void recover(JobLock lock, Change change, long epoch, SlotSet switched, Definition gate) {
        lock.run(
                cluster,
                RECOVER,
                store.keys("gate"),
                change.toJson(),
                epoch,
                switched,
                gate.mapping().toJson(),
                gate.target(),
                gate.clientLease().toMillis());
        makeDurable();
    }

    /** Needs no lock. A proxy that drains for a hold has read the gate since, so it has these before any switch. */
    public void relax(Mapping rules, Relaxations relaxations) {
        Command command = RELAX.on(List.of(store.key("gate")), rules.toJson());
        relaxations.toFields().forEach((field, value) -> command.add(field).add(value));
        cluster.call(command);
    }

    /** Identifies the gate's primary, including its run id. */
    public TopologyStamp home() {
        return cluster.retrying(() -> TopologyStamp.of(cluster, SlotSet.of(store.slot())));
    }

    /** Makes the clients check in at once. */
    public void nudge() {
        cluster.call(Command.of("PUBLISH", store.key("gate"), "roll-call"));
    }

    /**
     * Removes a client's entry. It needs the lock, since a successor that left a proxy's connections open relies on
     * that entry to wait for its drain.
     */
    public void drop(JobLock lock, String client, String entry) {
        lock.run(cluster, DROP, store.keys("clients", "dropped"), client, entry);
    }

    /** The epoch in which the rules last changed, or 0 if they never did. */
    public long rulesChangedIn() {
        ServerReply epoch = cluster.call(Command.of("HGET", store.key("gate"), "plan_epoch"));
        return epoch.isNil() ? 0 : epoch.number();
    }

    /** The last entry of each dropped client that may go on without its lease, by its id. */
    public Map<String, String> dropped() {
        return cluster.call(Command.of("HGETALL", droppedKey())).texts();
    }

    public Key droppedKey() {
        return store.key("dropped");
    }

    /** Sent once, to that node alone. */
    public void hold(JobLock lock, ServerNode home, String attempt, SlotSet slots, long millis) {
        lock.run(cluster.on(home), HOLD, store.keys("gate", "hold"), attempt, slots, millis);
    }

    /** Sent once, to that node alone. */
    public boolean commit(JobLock lock, ServerNode home, Commit commit) {
        List<Key> keys = store.keys("gate", "hold", "clients");
        return lock.run(
                                cluster.on(home),
                                COMMIT,
                                keys,
                                commit.attempt(),
                                commit.unheld(),
                                commit.switched(),
                                commit.change().toJson(),
                                commit.request())
                        .number()
                == 1;
    }

    /** Waits until the gate's replicas have its epoch, tells the clients so, and returns that epoch's slots. */
    public SlotSet makeDurable() {
        Key gate = store.key("gate");
        return cluster.retrying(() -> {
            ServerNode home = cluster.topology().owner(store.slot());
            Map<String, String> fields =
                    cluster.on(home).call(Command.of("HGETALL", gate)).texts();
            String epoch = fields.getOrDefault("epoch", "");
            if (!epoch.equals(fields.getOrDefault("durable", ""))) {
                ReplicaBarrier.await(cluster, List.of(home));
                cluster.on(home).call(DURABLE.on(List.of(gate), epoch));
            }
            return SlotSet.parse(fields.getOrDefault("switched", ""));
        });
    }

    public void release(String attempt) {
        cluster.call(RELEASE.on(store.keys("gate", "hold"), attempt));
    }

    /** Removes the gate and all else, the lock included. False if a client is registered that needs the gate. */
    public boolean forget(JobLock lock) {
        return lock.run(
                                cluster,
                                FORGET,
                                store.keys("gate", "layout", "clients", "dropped"),
                                ProxyName.catalogueIdPrefix())
                        .number()
                == 1;
    }
}
