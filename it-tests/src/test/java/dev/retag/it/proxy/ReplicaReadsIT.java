package dev.retag.it.proxy;

import static org.assertj.core.api.Assertions.assertThat;

import dev.retag.client.names.Key;
import dev.retag.it.lab.Lab;
import dev.retag.it.lab.LabNode;
import dev.retag.it.lab.Orders;
import dev.retag.it.lab.Waits;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** {@code --read-from replicas}. */
class ReplicaReadsIT {
    private static final Key OLD = Orders.oldName(1, "n");
    private static final Key NEW = Orders.newName(1, "n");

    @AutoClose
    final Lab lab = Lab.withReplicas();

    private static void awaitReadsOn(LabNode replica, Wire client, String command, Object keys) {
        long before = replica.commandStat(command, "calls");
        Waits.until("a read on the replica", () -> {
            assertThat(client.last(command + " " + keys)).contains("7");
            return replica.commandStat(command, "calls") > before;
        });
    }

    @Test
    void readsGoToAReplicaUnlessAStaleValueWouldDoHarm() {
        lab.retag("init");
        Served proxy = Served.start(lab, "--read-from", "replicas");
        Wire client = proxy.connect(3);
        LabNode replica = lab.faults().replicaOf(OLD);
        client.call("SET", OLD, 7);
        client.call("WAIT", 1, 0);
        Wire reader = proxy.connect(3);
        awaitReadsOn(replica, reader, "get", OLD);
        awaitReadsOn(replica, reader, "mget", OLD + " elsewhere");

        long before = replica.commandStat("get", "calls");
        assertThat(reader.last("SET " + OLD + " 8", "GET " + OLD)).isEqualTo("8");
        assertThat(reader.last("MULTI", "GET " + OLD, "EXEC")).isEqualTo("[8]");
        assertThat(reader.last("WATCH " + OLD, "GET " + OLD)).isEqualTo("8");
        assertThat(reader.last("UNWATCH", "CLIENT TRACKING ON OPTIN", "GET " + OLD))
                .isEqualTo("8");
        assertThat(client.call("GET", OLD)).isEqualTo("8");
        assertThat(replica.commandStat("get", "calls")).isEqualTo(before);
    }

    @Test
    void aReplicaThatLacksTheNewNamesOrFailsIsPassedOver() {
        BareGate gate = new BareGate(lab);
        lab.db().call("SET", OLD, 7);
        lab.db().call("SET", "{" + NEW.tag() + "}:other", 7);
        Wire client = Served.start(lab, "--read-from", "replicas").connect();
        LabNode replica = lab.faults().replicaOf(NEW);
        Waits.until("the replicas", () -> replica.info("keyspace", "db0").contains("keys"));
        awaitReadsOn(replica, client, "get", "{" + NEW.tag() + "}:other");

        lab.faults().cutReplication(NEW);
        lab.db().call("SET", NEW, 7);
        gate.cutOver();
        assertThat(client.call("GET", OLD)).isEqualTo("7");
        lab.faults().restoreReplication(replica);
        awaitReadsOn(replica, client, "get", OLD);

        replica.server().freeze();
        try {
            assertThat(client.call("GET", OLD)).isEqualTo("7");
        } finally {
            replica.server().thaw();
        }
    }
}
