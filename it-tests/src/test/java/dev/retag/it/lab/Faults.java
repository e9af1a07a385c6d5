package dev.retag.it.lab;

import static dev.retag.it.lab.Waits.until;

import dev.retag.cli.local.LocalCluster;
import java.util.List;
import redis.clients.jedis.exceptions.JedisException;

/** What goes wrong with real clusters. Each method that takes a key acts on the primary that owns it. */
public final class Faults {
    private final Db db;
    private final Oracle oracle;

    Faults(Db db, Oracle oracle) {
        this.db = db;
        this.oracle = oracle;
    }

    public LabNode replicaOf(Object key) {
        String primary = db.home(key).id();
        return db.nodes().stream()
                .filter(node -> List.of(Db.describe(node)).indexOf(primary) == 3)
                .findFirst()
                .orElseThrow(() -> new IllegalStateException("The owner of " + key + " has no replica"));
    }

    /** A planned failover, which loses nothing. Returns when the old primary replicates the new one. */
    public void failOver(Object key) {
        LabNode replica = replicaOf(key);
        // A request lapses if the vote does not come within five seconds, or follows the last one too closely.
        until("the failover", () -> {
            if (!replica.isPrimary()) {
                replica.call("CLUSTER", "FAILOVER");
            }
            for (int i = 0; i < 300 && !replica.isPrimary(); i++) {
                Waits.pause(20);
            }
            return replica.isPrimary();
        });
        awaitHealth();
    }

    /** kill -9. Returns the dead node when the cluster has elected its replica; {@link #revive} brings it back. */
    public LabNode crash(Object key) {
        return crash(key, () -> {});
    }

    /** The same, running {@code meanwhile} between the death and the election. */
    public LabNode crash(Object key, Runnable meanwhile) {
        LabNode primary = db.home(key);
        LabNode replica = replicaOf(key);
        primary.server().kill();
        meanwhile.run();
        until("the election", replica::isPrimary);
        return primary;
    }

    public void revive(LabNode dead) {
        dead.server().restart();
        awaitHealth();
    }

    /** The node keeps its connections open and answers nothing for this long. */
    public void freeze(Object key, long millis) {
        freeze(key, () -> Waits.pause(millis));
    }

    /** The same, for as long as {@code meanwhile} runs. */
    public void freeze(Object key, Runnable meanwhile) {
        LabNode node = db.home(key);
        node.server().freeze();
        try {
            meanwhile.run();
        } finally {
            node.server().thaw();
        }
        awaitHealth();
    }

    /** Cuts the replica's link to this key's primary. The cluster goes on listing it, and could elect it. */
    public LabNode cutReplication(Object key) {
        LabNode replica = replicaOf(key);
        replica.call("CONFIG", "SET", "masterauth", "wrong");
        db.home(key).call("CLIENT", "KILL", "TYPE", "replica");
        return replica;
    }

    public void restoreReplication(LabNode replica) {
        replica.call("CONFIG", "SET", "masterauth", LabNode.PASSWORD);
        awaitHealth();
    }

    /** Puts relays between the nodes, ready to cut this one off. */
    public Partition partitionAround(LabNode node) {
        return new Partition(db, node);
    }

    /** The primary loses touch with its peers until they have replaced it, and {@code meanwhile} has run. */
    public void partition(Object key, Runnable meanwhile) {
        LabNode replica = replicaOf(key);
        try (Partition partition = partitionAround(db.home(key))) {
            partition.cut();
            meanwhile.run();
            until("the election", replica::isPrimary);
        }
        awaitHealth();
    }

    /** SAVE, in a later second than any write so far, which is as exactly as a server tells the time of one. */
    public void snapshot(List<LabNode> nodes) {
        Waits.pause(1020 - System.currentTimeMillis() % 1000);
        nodes.forEach(node -> node.call("SAVE"));
    }

    /** kill -9 of a primary that has no replica, which comes back with what it had on disk. */
    public void restartFromDisk(LabNode node) {
        node.server().kill();
        revive(node);
    }

    /** kill -9 of a primary, which is started again at once. {@code meanwhile} runs while it is dead. */
    public void restartQuickly(Object key, Runnable meanwhile) {
        LabNode primary = db.home(key);
        primary.server().kill();
        meanwhile.run();
        revive(primary);
    }

    /** Deletes those of retag's own keys that match, as an eviction would. */
    public void evict(String glob) {
        db.primaries().forEach(node -> node.list("KEYS", glob).forEach(name -> node.call("DEL", name)));
    }

    /** Drops every client connection of every node. */
    public void resetConnections() {
        for (LabNode node : db.nodes()) {
            if (node.server().isAlive()) {
                node.call("CLIENT", "KILL", "TYPE", "normal");
                node.call("CLIENT", "KILL", "TYPE", "pubsub");
            }
        }
    }

    /** Reshards the key's slot to the next primary. */
    public void moveSlot(Object key) {
        moveSlot(key, () -> {});
    }

    /** The same, running {@code midway} while the slot's keys are split between the two nodes. */
    public void moveSlot(Object key, Runnable midway) {
        List<LabNode> primaries = db.primaries();
        LabNode from = db.home(key);
        move(Db.slot(key), from, primaries.get((primaries.indexOf(from) + 1) % primaries.size()), midway);
    }

    public void moveSlotTo(int slot, LabNode to) {
        LabNode from = db.owner(slot);
        if (!from.equals(to)) {
            move(slot, from, to, () -> {});
        }
    }

    /** Returns when every node serves, every replica is in step, and all agree on who owns what. */
    public void awaitHealth() {
        until("a healthy cluster", () -> {
            try {
                return db.nodes().stream().allMatch(Faults::isHealthy)
                        && db.nodes().stream().filter(LabNode::isPrimary).count() == LocalCluster.PRIMARIES
                        && db.nodes().stream().map(Faults::view).distinct().count() == 1;
            } catch (JedisException stillStarting) {
                return false;
            }
        });
    }

    static boolean isHealthy(LabNode node) {
        String replication = node.text("INFO", "replication");
        return node.text("CLUSTER", "INFO").contains("cluster_state:ok")
                && !node.text("CLUSTER", "NODES").contains("fail")
                && !replication.contains("master_link_status:down")
                && replication
                        .lines()
                        .filter(line -> line.contains(",state="))
                        .allMatch(line -> line.contains("online"));
    }

    /** Each node's id, its primary and its slots, as this node sees them. */
    private static List<String> view(LabNode node) {
        return node.text("CLUSTER", "NODES")
                .lines()
                .map(line -> List.of(line.split(" ")))
                .map(words -> words.get(0) + words.get(3) + words.subList(8, words.size()))
                .sorted()
                .toList();
    }

    private void move(int slot, LabNode from, LabNode to, Runnable midway) {
        oracle.allowShiftedDeadlines();
        String newOwner = to.id();
        to.call("CLUSTER", "SETSLOT", slot, "IMPORTING", from.id());
        from.call("CLUSTER", "SETSLOT", slot, "MIGRATING", newOwner);
        migrate(slot, from, to, (from.number("CLUSTER", "COUNTKEYSINSLOT", slot) + 1) / 2);
        midway.run();
        migrate(slot, from, to, Long.MAX_VALUE);
        to.call("CLUSTER", "SETSLOT", slot, "NODE", newOwner);
        db.primaries().forEach(node -> node.call("CLUSTER", "SETSLOT", slot, "NODE", newOwner));
        awaitHealth();
    }

    private static void migrate(int slot, LabNode from, LabNode to, long most) {
        for (long left = most; left > 0; left -= 100) {
            List<?> keys = from.list("CLUSTER", "GETKEYSINSLOT", slot, Math.min(left, 100));
            if (keys.isEmpty()) {
                return;
            }
            List<String> login = List.of("AUTH2", LabNode.USER, LabNode.PASSWORD);
            from.call("MIGRATE", LocalCluster.HOST, to.announcedPort(), "", 0, 30_000, login, "KEYS", keys);
            Waits.pause(5);
        }
    }
}
