package dev.retag.proxy.commands;

import static dev.retag.proxy.fake.Orders.A;
import static dev.retag.proxy.fake.Orders.NEW_A;
import static dev.retag.proxy.fake.Orders.NEW_B;
import static org.assertj.core.api.Assertions.assertThat;

import dev.retag.proxy.fake.FakeClient;
import dev.retag.proxy.fake.Orders;
import dev.retag.proxy.fake.ProxyRig;
import dev.retag.proxy.resp.Reply;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class WholeClusterTest {
    private final ProxyRig rig = new ProxyRig();
    private final FakeClient client = rig.connect();

    @Test
    void dbsizeAndFlushdbSeeOnlyLiveKeys() {
        Stream.of(A, NEW_A, NEW_B, "other", "retag:own").forEach(key -> rig.cluster.set(key, "1"));
        rig.cluster.nodes.forEach(node -> node.answer("FLUSHDB", request -> Reply.error("ERR syntax error")));
        assertThat(client.call("DBSIZE")).isEqualTo("2");
        rig.gate.cutOver();
        assertThat(client.call("DBSIZE", "FLUSHDB", "DBSIZE")).isEqualTo("3 | OK | 0");
        assertThat(rig.cluster.nodes.stream().flatMap(node -> node.strings.keySet().stream()))
                .containsExactlyInAnyOrder(A, "retag:own");
        assertThat(rig.findingCases()).contains("proxy-differs FLUSHDB");
    }

    @Test
    void aSmallDatabaseIsOnePageOfAScan() {
        rig.gate.cutOver();
        Stream.of(NEW_A, NEW_B).forEach(key -> rig.cluster.set(key, "1"));
        assertThat(client.call("SCAN 0")).isEqualTo("[0, [" + A + ", " + Orders.B + "]]");
        assertThat(client.call("SCAN 0 COUNT 1")).doesNotStartWith("[0,").endsWith(", [" + A + "]]");
    }

    @Test
    void aPageOfHiddenNamesDoesNotEndAScansTurn() {
        rig.cluster
                .nodes
                .get(0)
                .answerOnce(
                        "SCAN",
                        Reply.array(Reply.bulk("7"), Reply.strings(List.of("retag:own")))
                                .toString());
        rig.cluster.set(A, "1");
        assertThat(client.call("SCAN 0")).isEqualTo("[0, [" + A + "]]");
    }

    @Test
    void aUserWhoMayNotFlushDeletesNothing() {
        rig.cluster.set(A, "1");
        rig.cluster.nodes.forEach(node -> node.answer("FLUSHDB", request -> Reply.error("NOPERM flushdb")));
        assertThat(client.call("FLUSHDB", "GET " + A)).isEqualTo("-NOPERM flushdb | 1");
    }

    @Test
    void infoAddsUpWhatIsAboutKeysAndGivesTheFewestReplicas() {
        rig.cluster.nodes.forEach(node -> node.answer(
                "INFO",
                request -> Reply.bulk("connected_clients:9\r\nblocked_clients:2\r\nconnected_slaves:"
                        + (1 + node.address.port() % 10) + "\r\n")));
        assertThat(client.call("INFO").lines())
                .containsExactly("connected_clients:1", "blocked_clients:6", "connected_slaves:1");
    }
}
