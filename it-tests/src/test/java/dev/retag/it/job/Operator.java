package dev.retag.it.job;

import static dev.retag.it.lab.Orders.newName;
import static org.assertj.core.api.Assertions.assertThat;

import dev.retag.cli.local.LocalCluster;
import dev.retag.client.Gate;
import dev.retag.client.GateOptions;
import dev.retag.client.connector.JedisConnector;
import dev.retag.client.names.Key;
import dev.retag.client.names.SlotSet;
import dev.retag.it.lab.Db;
import dev.retag.it.lab.Lab;
import dev.retag.it.lab.Oracle;
import dev.retag.it.lab.Oracle.Held;
import dev.retag.it.lab.Orders;
import dev.retag.it.lab.Outcome;
import dev.retag.it.lab.Waits;
import dev.retag.it.lab.Workload;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.RedisClusterClient;

/** The steps and the checks that these tests share. */
public final class Operator {
    static final String FAST = "--full-speed";
    static final String STOPPED = "--writers-stopped";

    private Operator() {}

    static Outcome run(Lab lab) {
        return lab.retag("run", FAST);
    }

    static Outcome cutOver(Lab lab) {
        return lab.retag("cutover", STOPPED, FAST);
    }

    static Outcome migrate(Lab lab) {
        return lab.retag("migrate", STOPPED, FAST);
    }

    /** Flags for a switch under a {@link Workload}, with a hold that is long enough for a busy machine. */
    static Object[] throughGate(Object... more) {
        return Stream.concat(Stream.of(FAST, "--min-clients", Workload.WRITERS, "--max-hold", "60s"), Stream.of(more))
                .toArray();
    }

    static String phase(Lab lab) {
        return lab.retag("status").text("phase");
    }

    /** The old names of the report's conflicts. */
    static List<Key> conflicts(Outcome outcome) {
        return outcome.json()
                .required("conflict_keys")
                .valueStream()
                .map(conflict ->
                        Key.parse(conflict.required("old_key").required("name").asText()))
                .toList();
    }

    /** Asserts that both names of every order hold the same. */
    static void expectCopied(Lab lab) {
        Map<Key, Held> originals = lab.oracle().contents(Orders.OLD_NAMES);
        assertThat(originals).isNotEmpty();
        lab.oracle().expect(Oracle.renamed(originals, Orders::renamed), Orders.NEW_NAMES);
    }

    /** Asserts that no receipt and no temporary key is left. */
    static void expectOnlyTheGate(Lab lab) {
        assertThat(lab.oracle().ownKeys())
                .contains(Orders.GATE)
                .allMatch(key -> key.slot() == Orders.GATE.slot()
                        || key.toString().matches("retag:(jobs|\\{\\d+}:(switches|catalogue))"));
    }

    /** The first order whose new names go to one of these slots. */
    static int orderOn(SlotSet slots) {
        return IntStream.range(0, 1_000_000)
                .filter(order -> slots.contains(Db.slot(newName(order, ""))))
                .findFirst()
                .orElseThrow();
    }

    /** A client at the gate that does only what the test makes it do. */
    static Gate join(Lab lab, GateOptions options) {
        HostAndPort node =
                new HostAndPort(LocalCluster.HOST, lab.db().home(Orders.GATE).port());
        RedisClusterClient jedis =
                lab.own(RedisClusterClient.builder().nodes(Set.of(node)).build());
        return lab.own(Gate.join(JedisConnector.of(jedis), Orders.JOB, options.maxWait(Waits.PATIENCE)));
    }

    /** Bytes that no server can compress. */
    static byte[] noise(int length, long seed) {
        byte[] bytes = new byte[length];
        new Random(seed).nextBytes(bytes);
        return bytes;
    }
}
