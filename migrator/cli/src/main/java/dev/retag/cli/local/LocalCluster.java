package dev.retag.cli.local;

import dev.retag.client.names.Slots;
import dev.retag.engine.RetagException;
import dev.retag.engine.Stop;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** A cluster of three primaries on loopback that keeps nothing on disk and leaves nothing running. */
public final class LocalCluster implements AutoCloseable {
    public static final String HOST = "127.0.0.1";
    public static final int PRIMARIES = 3;

    private static final Duration START_TIMEOUT = Duration.ofSeconds(60);

    /**
     * What to start.
     *
     * @param replicas for each primary
     * @param tls whether each node also gets a TLS port, which the cluster then uses; the flags name the certificates
     * @param flags more server flags, which override the defaults
     */
    public record Shape(int replicas, boolean tls, List<String> flags) {
        public static final Shape PLAIN = new Shape(0, false, List.of());
    }

    private final List<Member> members = new ArrayList<>();
    private final Ports ports = new Ports();
    private final Stop stop;

    private LocalCluster(Stop stop) {
        this.stop = stop;
    }

    /** Returns once every node serves and knows all the others. Servers refuse writes in their first two seconds. */
    public static LocalCluster start(Server.Factory servers, Shape shape, Stop stop) {
        LocalCluster cluster = new LocalCluster(stop);
        try {
            for (int i = 0; i < PRIMARIES * (1 + shape.replicas()); i++) {
                cluster.launch(servers, shape);
            }
            cluster.form();
            return cluster;
        } catch (RuntimeException e) {
            cluster.close();
            throw e;
        }
    }

    /** The first slot of the primary with this index; {@code firstSlot(PRIMARIES)} is one past the last slot. */
    public static int firstSlot(int primary) {
        return primary * Slots.COUNT / PRIMARIES;
    }

    /** The primaries in slot order, then the replicas, as they were started. */
    public List<Member> members() {
        return List.copyOf(members);
    }

    public String url() {
        return "redis://" + HOST + ":" + members.get(0).port();
    }

    @Override
    public void close() {
        members.forEach(member -> member.server().close());
        members.clear();
        ports.close();
    }

    private void launch(Server.Factory servers, Shape shape) {
        int port = ports.claim();
        int announcedPort = shape.tls() ? ports.claim() : port;
        List<String> flags = new ArrayList<>(List.of("--port", String.valueOf(port), "--bind", HOST, "--save", ""));
        flags.addAll(List.of("--cluster-enabled", "yes", "--repl-diskless-sync-delay", "0"));
        // A replica is listed by CLUSTER SLOTS only once something, such as a ping, has been replicated to it.
        flags.addAll(List.of("--repl-ping-replica-period", "1"));
        if (shape.tls()) {
            flags.addAll(List.of("--tls-port", String.valueOf(announcedPort)));
            flags.addAll(List.of("--tls-cluster", "yes", "--tls-replication", "yes"));
        }
        flags.addAll(shape.flags());
        members.add(new Member(servers.start(flags), port, announcedPort));
    }

    private void form() {
        awaitAll(members, "start", member -> member.ask("PING").startsWith("+PONG"));
        for (int i = 0; i < members.size(); i++) {
            Member member = members.get(i);
            member.tell("CLUSTER SET-CONFIG-EPOCH " + (i + 1));
            if (i < PRIMARIES) {
                member.tell(IntStream.range(firstSlot(i), firstSlot(i + 1))
                        .mapToObj(Integer::toString)
                        .collect(Collectors.joining(" ", "CLUSTER ADDSLOTS ", "")));
            }
        }
        for (int i = 0; i < members.size(); i++) {
            for (Member earlier : members.subList(0, i)) {
                members.get(i).tell("CLUSTER MEET " + HOST + " " + earlier.announcedPort());
            }
        }
        List<Member> replicas = members.subList(PRIMARIES, members.size());
        awaitAll(replicas, "find its primary", replica -> {
            Member primary = members.get(members.indexOf(replica) % PRIMARIES);
            return replica.ask("CLUSTER REPLICATE " + primary.id()).startsWith("+OK");
        });
        awaitAll(
                members,
                "join the cluster",
                member -> member.ask("CLUSTER INFO").contains("cluster_state:ok"));
        awaitAll(
                replicas,
                "replicate",
                replica -> replica.ask("INFO replication").contains("master_link_status:up"));
        List<String> ids = members.stream().map(Member::id).toList();
        awaitAll(
                members, "learn of every node", member -> ids.stream().allMatch(member.ask("CLUSTER SLOTS")::contains));
    }

    private void awaitAll(List<Member> group, String what, Predicate<Member> done) {
        long deadline = System.nanoTime() + START_TIMEOUT.toNanos();
        for (Member member : group) {
            while (!done.test(member)) {
                if (System.nanoTime() - deadline > 0) {
                    throw RetagException.failed(
                            "The local server on port " + member.port() + " did not " + what + " within "
                                    + START_TIMEOUT.toSeconds() + " s. Check that no firewall blocks " + HOST + ".");
                }
                stop.sleep(Duration.ofMillis(25));
            }
        }
    }
}
