package dev.retag.it.lab;

import dev.retag.cli.local.LocalCluster;
import dev.retag.cli.local.LocalCluster.Shape;
import dev.retag.cli.local.Server;
import dev.retag.engine.Stop;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.stream.IntStream;
import redis.clients.jedis.exceptions.JedisException;

/** Lends clusters to tests. Starting one takes seconds, so one that comes back whole is wiped and lent again. */
final class Clusters {
    static final Certificates CERTIFICATES = Certificates.create(
            Path.of("target", "tls-" + ProcessHandle.current().pid()).toAbsolutePath());

    private static final Server.Factory CHOSEN = Servers.choose();
    private static final Server.Factory SERVERS = new Watched(CHOSEN);

    /** Idle servers gossip, and after this long they have used about the CPU that it takes to start them again. */
    private static final Duration KEPT_FOR = Duration.ofSeconds(40);

    /** The cluster that came back last is first, so that spare ones stay idle and are closed. */
    private static final Deque<Idle> IDLE = new ConcurrentLinkedDeque<>();

    private record Idle(Loan loan, long sinceNanos) {}

    /** A cluster, and the settings that each of its nodes started with. */
    record Loan(Shape shape, LocalCluster cluster, List<Map<String, String>> settings) {}

    private record Watched(Server.Factory servers) implements Server.Factory {
        @Override
        public String version() {
            return servers.version();
        }

        @Override
        public Server start(List<String> flags) {
            return new WatchedServer(servers.start(flags));
        }
    }

    private Clusters() {}

    static boolean areContainers() {
        return CHOSEN instanceof Containers;
    }

    static String version() {
        return SERVERS.version();
    }

    static Loan borrow(Shape shape) {
        for (Idle idle : IDLE) {
            if (idle.loan().shape().equals(shape) && IDLE.remove(idle)) {
                return idle.loan();
            }
        }
        LocalCluster cluster =
                LocalCluster.start(SERVERS, new Shape(shape.replicas(), shape.tls(), flags(shape)), new Stop());
        try (Db db = new Db(cluster.members(), 30_000)) {
            return new Loan(
                    shape, cluster, db.nodes().stream().map(Clusters::settings).toList());
        }
    }

    static void giveBack(Loan loan) {
        closeUnused();
        try (Db db = new Db(loan.cluster().members(), 5000)) {
            if (isWhole(db)) {
                wipe(db, loan);
                IDLE.push(new Idle(loan, System.nanoTime()));
                return;
            }
        } catch (JedisException e) {
            System.err.println("Discarding a cluster that cannot be wiped: " + e.getMessage());
        }
        loan.cluster().close();
    }

    private static void closeUnused() {
        for (Idle idle : IDLE) {
            if (System.nanoTime() - idle.sinceNanos() > KEPT_FOR.toNanos() && IDLE.remove(idle)) {
                idle.loan().cluster().close();
            }
        }
    }

    private static List<String> flags(Shape shape) {
        List<String> flags = new ArrayList<>();
        flags.addAll(List.of("--user", LabNode.USER, "on", ">" + LabNode.PASSWORD, "~*", "&*", "+@all"));
        flags.addAll(List.of("--masteruser", LabNode.USER, "--masterauth", LabNode.PASSWORD));
        if (!version().contains("v=6.")) {
            flags.addAll(List.of("--enable-debug-command", "local"));
        }
        if (shape.replicas() > 0) {
            flags.addAll(List.of("--cluster-node-timeout", "1500", "--cluster-replica-validity-factor", "0"));
            flags.addAll(List.of("--cluster-allow-replica-migration", "no"));
        }
        if (shape.tls()) {
            flags.addAll(CERTIFICATES.serverFlags());
        }
        flags.addAll(shape.flags());
        return flags;
    }

    /** Every node answers, and the slots lie in their three first ranges with none on the move. */
    private static boolean isWhole(Db db) {
        List<String> ranges = new ArrayList<>();
        for (LabNode node : db.nodes()) {
            List<String> self = List.of(Db.describe(node));
            if (self.isEmpty() || !Faults.isHealthy(node)) {
                return false;
            }
            ranges.addAll(self.subList(8, self.size()));
        }
        List<String> first = IntStream.range(0, LocalCluster.PRIMARIES)
                .mapToObj(i -> LocalCluster.firstSlot(i) + "-" + (LocalCluster.firstSlot(i + 1) - 1))
                .toList();
        return ranges.size() == first.size() && ranges.containsAll(first);
    }

    private static void wipe(Db db, Loan loan) {
        for (int i = 0; i < db.nodes().size(); i++) {
            LabNode node = db.nodes().get(i);
            node.call("CLIENT", "UNPAUSE");
            node.call("CLIENT", "KILL", "TYPE", "normal");
            node.call("CLIENT", "KILL", "TYPE", "pubsub");
            node.call("DEBUG", "SET-ACTIVE-EXPIRE", 1);
            node.call("ACL", "SETUSER", "default", "reset", "on", "nopass", "~*", "&*", "+@all");
            node.texts("ACL", "USERS").stream()
                    .filter(user -> !Set.of("default", LabNode.USER).contains(user))
                    .forEach(user -> node.call("ACL", "DELUSER", user));
            Map<String, String> now = settings(node);
            loan.settings().get(i).forEach((name, value) -> {
                if (!Objects.equals(now.get(name), value)) {
                    node.call("CONFIG", "SET", name, value);
                }
            });
        }
        db.primaries().forEach(node -> node.call("FLUSHALL"));
        if (Lab.isAtLeast(7, 0)) {
            db.primaries().forEach(node -> node.call("FUNCTION", "FLUSH"));
        }
        for (LabNode node : db.nodes()) {
            node.call("SCRIPT", "FLUSH");
            node.call("ACL", "LOG", "RESET");
            node.call("SLOWLOG", "RESET");
            node.call("CONFIG", "RESETSTAT");
        }
    }

    private static Map<String, String> settings(LabNode node) {
        Map<String, String> settings = node.fields("CONFIG", "GET", "*");
        settings.keySet().removeAll(Set.of("slaveof", "replicaof"));
        return settings;
    }
}
