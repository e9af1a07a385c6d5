package dev.retag.it.client;

import static dev.retag.it.client.Operator.NEW;
import static dev.retag.it.client.Operator.OLD;
import static dev.retag.it.lab.Orders.CLIENTS;
import static dev.retag.it.lab.Orders.GATE;
import static dev.retag.it.lab.Orders.JOB;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.retag.client.Gate;
import dev.retag.client.GateException;
import dev.retag.client.connector.Connector;
import dev.retag.client.connector.ErrorReply;
import dev.retag.client.connector.JedisConnector;
import dev.retag.client.connector.RedissonConnector;
import dev.retag.it.lab.Lab;
import dev.retag.it.lab.LabNode;
import dev.retag.it.lab.Waits;
import java.net.URI;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.redisson.Redisson;
import org.redisson.config.Config;
import org.redisson.connection.ConnectionManager;
import org.redisson.connection.MasterSlaveEntry;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.JedisCluster;

/** Redisson, Jedis and Lettuce side by side, on clusters that misbehave. */
@Execution(ExecutionMode.CONCURRENT)
class ConnectorsIT {
    private static final String HOST = "127.0.0.1";

    private static String liveName(Gate gate) {
        return gate.call(OLD, name -> name);
    }

    private static void holdAndSwitch(Operator operator, List<Gate> gates) {
        operator.hold("h");
        gates.forEach(gate -> operator.awaitDrain(gate, "h"));
        operator.commitAndRelease();
        gates.forEach(gate -> assertThat(liveName(gate)).isEqualTo(NEW));
    }

    private static void awaitListeners(Lab lab, long count) {
        Waits.until(
                count + " subscribers on the gate's node",
                () -> lab.db().home(GATE).list("PUBSUB", "NUMSUB", GATE).get(1).equals(count));
    }

    @Test
    void aConnectionDeliversMessagesAndNeverReconnectsInSilence() {
        try (Lab lab = Lab.open()) {
            LabNode node = lab.db().home(GATE);
            for (Connector connector : Applications.connectors(lab)) {
                AtomicInteger messages = new AtomicInteger();
                connector.nodes();
                try (Connector.Connection connection = connector.connect(HOST, node.port());
                        Connector.Subscription subscription =
                                connector.subscribe(HOST, node.port(), "news", messages::incrementAndGet)) {
                    Waits.until("a message", () -> node.number("PUBLISH", "news", "x") > 0 && messages.get() > 0);
                    assertThat(subscription.isOpen()).isTrue();
                    assertThat(connection.call("GET", GATE.toString())).isEmpty();

                    node.call(
                            "CLIENT",
                            "KILL",
                            "ID",
                            connection.call("CLIENT", "ID").get(0));
                    Waits.pause(200);

                    assertThatThrownBy(() -> connection.call("CLIENT", "ID"), "%s", connector)
                            .isNotInstanceOf(ErrorReply.class);
                }
            }
        }
    }

    @Test
    void joiningAJobThatHasNoGateFailsAndLeavesNothingBehind() {
        try (Lab lab = Lab.open()) {
            for (Connector connector : Applications.connectors(lab)) {
                assertThatExceptionOfType(GateException.class)
                        .isThrownBy(() -> Gate.join(connector, JOB))
                        .withMessageContainingAll(JOB, "does not exist", "retag run");
            }

            assertThat(lab.oracle().ownKeys()).isEmpty();
            awaitListeners(lab, 0);
        }
    }

    @Test
    void clientsOutlastResetsAndAServerTimeoutAndLeaveWhenClosed() {
        try (Lab lab = Lab.open()) {
            lab.configure("timeout", 1);
            Operator operator = new Operator(lab);
            List<Gate> gates = Applications.joinAll(lab);

            lab.faults().resetConnections();
            gates.forEach(operator::awaitCheckIns);
            Waits.pause(1500);
            awaitListeners(lab, 3);
            holdAndSwitch(operator, gates);
            gates.forEach(Gate::close);

            assertThat(lab.db().number("EXISTS", CLIENTS)).isZero();
            awaitListeners(lab, 0);
        }
    }

    @Test
    @Tag("every-server")
    void clientsCheckInOnAFullNodeAndWhileTheGatesSlotIsResharded() {
        try (Lab lab = Lab.open()) {
            Operator operator = new Operator(lab);
            List<Gate> gates = Applications.joinAll(lab);

            lab.configure("maxmemory", 1);
            gates.forEach(operator::awaitCheckIns);
            lab.configure("maxmemory", 0);

            lab.faults().moveSlot(GATE, () -> {
                gates.forEach(operator::awaitCheckIns);
                holdAndSwitch(operator, gates);
            });
            gates.forEach(operator::awaitCheckIns);
            awaitListeners(lab, 3);
        }
    }

    @Test
    void clientsAdoptOnlyWhatTheReplicaHasAndFollowTheGateThroughAFreezeAndACrash() {
        try (Lab lab = Lab.withReplicas()) {
            Operator operator = new Operator(lab);
            List<Gate> gates = Applications.joinAll(lab);
            LabNode replica = lab.faults().replicaOf(GATE);
            operator.hold("h");
            gates.forEach(gate -> operator.awaitDrain(gate, "h"));
            List<CompletableFuture<String>> held = gates.stream()
                    .map(gate -> gate.<String>callAsync(OLD, CompletableFuture::completedFuture)
                            .toCompletableFuture())
                    .toList();

            replica.server().freeze();
            try {
                operator.commit();
                operator.release();
                gates.forEach(operator::awaitCheckIns);
                assertThat(held).noneMatch(CompletableFuture::isDone);
            } finally {
                replica.server().thaw();
            }
            held.forEach(name -> assertThat(name).succeedsWithin(Waits.PATIENCE).isEqualTo(NEW));

            LabNode silent = lab.db().home(GATE);
            silent.server().freeze();
            try {
                Waits.until("the election", replica::isPrimary);
                Map<String, String> entries = replica.fields("HGETALL", CLIENTS);
                Waits.until(
                        "every client to reach the new primary",
                        () -> Collections.disjoint(
                                entries.entrySet(),
                                replica.fields("HGETALL", CLIENTS).entrySet()));
            } finally {
                silent.server().thaw();
            }
            lab.faults().awaitHealth();

            LabNode dead = lab.faults().crash(GATE);
            operator.hold("later");
            gates.forEach(gate -> operator.awaitDrain(gate, "later"));
            awaitListeners(lab, 3);
            lab.faults().revive(dead);
        }
    }

    @Test
    void theDocumentedRightsAreEnoughAndAMissingOneIsNamed() {
        try (Lab lab = Lab.open()) {
            Operator operator = new Operator(lab);
            String documented = "resetchannels"
                    + Pages.between("internals/gate.md", "```text", "```").replace("JOB", JOB);
            String ofTheLibraries = " +cluster +ping +hello +client +command +readonly";
            lab.logInAs("app", "secret", documented + ofTheLibraries);
            List<Connector> connectors = Applications.connectors(lab);
            List<Gate> gates = connectors.stream()
                    .map(connector -> Applications.join(lab, connector))
                    .toList();

            awaitListeners(lab, 3);
            holdAndSwitch(operator, gates);
            gates.forEach(Gate::close);

            lab.addUser("app", "secret", documented + ofTheLibraries + " -eval");
            for (Connector connector : connectors) {
                assertThatExceptionOfType(GateException.class)
                        .isThrownBy(() -> Gate.join(connector, JOB))
                        .withMessageContainingAll("NOPERM", "Allow this user")
                        .withMessageNotContaining("secret");
            }
        }
    }

    @Test
    void aClientThatMayNotSubscribeStillFollowsASwitch() {
        try (Lab lab = Lab.open()) {
            Operator operator = new Operator(lab);
            lab.logInAs("app", "secret", "~* resetchannels +@all");

            holdAndSwitch(operator, Applications.joinAll(lab));
        }
    }

    @Test
    void theApplicationsTlsSettingsAreUsed() {
        try (Lab lab = Lab.withTls()) {
            lab.configure("tls-auth-clients", "no");
            Operator operator = new Operator(lab);
            List<Gate> gates = Applications.joinAll(lab);

            awaitListeners(lab, 3);
            holdAndSwitch(operator, gates);
        }
    }

    @Test
    void joiningLeavesRedissonsOwnConnectionsAloneEvenIfItConnectsLazily() {
        try (Lab lab = Lab.open()) {
            new Operator(lab).commitAndRelease();
            Config config = new Config().setLazyInitialization(true).setNettyThreads(2);
            config.useClusterServers().addNodeAddress(lab.url()).setMasterConnectionMinimumIdleSize(1);
            Redisson redisson = (Redisson) Redisson.create(config);
            lab.own(redisson::shutdown);
            ConnectionManager manager = redisson.getCommandExecutor().getConnectionManager();

            Gate first = Applications.join(lab, RedissonConnector.of(redisson));
            List<MasterSlaveEntry> pools = List.copyOf(manager.getEntrySet());
            Applications.join(lab, RedissonConnector.of(redisson));

            assertThat(liveName(first)).isEqualTo(NEW);
            assertThat(manager.getEntrySet()).containsExactlyInAnyOrderElementsOf(pools);
        }
    }

    @Test
    @SuppressWarnings("deprecation")
    void theOlderJedisClusterWorksToo() {
        try (Lab lab = Lab.open()) {
            Operator operator = new Operator(lab);
            JedisCluster jedis = lab.own(
                    new JedisCluster(new HostAndPort(HOST, URI.create(lab.url()).getPort())));

            holdAndSwitch(operator, List.of(Applications.join(lab, JedisConnector.ofJedisCluster(jedis))));
        }
    }
}
