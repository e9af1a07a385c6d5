package dev.retag.proxy.exec;

import static dev.retag.proxy.fake.Orders.A;
import static dev.retag.proxy.fake.Orders.B;
import static dev.retag.proxy.fake.Orders.NEW_A;
import static dev.retag.proxy.fake.Orders.NEW_B;
import static org.assertj.core.api.Assertions.assertThat;

import dev.retag.client.names.SlotSet;
import dev.retag.proxy.fake.FakeClient;
import dev.retag.proxy.fake.FakeNode;
import dev.retag.proxy.fake.Orders;
import dev.retag.proxy.fake.ProxyRig;
import dev.retag.redis.split.Relaxations;
import java.util.List;
import org.junit.jupiter.api.Test;

class OrderTest {
    private final ProxyRig rig = new ProxyRig();
    private final FakeClient client = rig.connect();
    private final FakeNode first = rig.cluster.owner(NEW_A);

    @Test
    void aWriteWaitsForAnEarlierOneOnAnotherNode() {
        rig.gate.cutOver();
        client.call("PING");
        first.freeze();
        assertThat(client.call("SET " + A + " 1", "SET " + B + " 2", "PUBLISH done 1"))
                .isEmpty();
        assertThat(rig.cluster.received("SET", "PUBLISH")).containsExactly("SET " + NEW_A + " 1");
        first.thaw();
        assertThat(client.replies()).containsExactly("OK", "OK", "0");
    }

    @Test
    void aReplyWaitsOnlyBrieflyForTheRestOfItsPipeline() {
        rig.gate.cutOver();
        client.call("PING");
        rig.cluster.owner(NEW_B).freeze();

        assertThat(client.call("SET " + A + " 1", "SET " + B + " 2")).isEqualTo("OK");
    }

    @Test
    void readsOvertakeReadsAndTheirRepliesDoNot() {
        rig.gate.cutOver();
        client.call("SET " + A + " a", "SET " + B + " b");
        first.freeze();
        assertThat(client.call("GET " + A, "GET " + B)).isEmpty();
        assertThat(rig.cluster.received("GET")).hasSize(2);
        first.thaw();
        assertThat(client.replies()).containsExactly("a", "b");
    }

    @Test
    void anUnorderedJobKeepsOrderOnlyWithinANode() {
        rig.gate.switchTo(Orders.naming(SlotSet.ALL, Relaxations.of(List.of(), true)));
        client.call("PING");
        first.freeze();
        assertThat(client.call("INCR " + A, "SET " + B + " 2")).isEmpty();
        assertThat(rig.cluster.get(NEW_B)).isEqualTo("2");
        first.thaw();
        assertThat(client.replies()).containsExactly("1", "OK");
    }

    @Test
    void aSplitReadSeesTheWritesBeforeItAndNotThoseAfter() {
        rig.gate.cutOver();
        assertThat(client.call("SET " + A + " 1", "SET " + B + " 2", "MGET " + B + " none " + A, "DEL " + A + " " + B))
                .isEqualTo("OK | OK | [2, nil, 1] | 2");
    }

    @Test
    void commandsThatWereRedirectedRunOnceAndInOrder() {
        client.call("PING");
        FakeNode next = rig.cluster.moveSlot(A);
        assertThat(client.call("SET " + A + " 5", "INCR " + A, "GET " + A)).isEqualTo("OK | 6 | 6");
        assertThat(next.received("SET", "INCR")).hasSize(2);
    }

    @Test
    void anAskIsFollowedOnceAndChangesNoRoute() {
        FakeNode importing = rig.cluster.after(rig.cluster.owner(A));
        importing.strings.put(A, "moved");
        rig.cluster.owner(A).answerOnce("GET", "-ASK 1 " + importing.address + "\r\n");
        assertThat(client.call("GET " + A)).isEqualTo("moved");
        assertThat(client.call("GET " + A)).isEqualTo("nil");
    }

    @Test
    void aWriteThatWasTurnedAwayNeverReplacesALaterOne() {
        client.call("PING");
        rig.cluster.owner(A).answerOnce("SET", "-CLUSTERDOWN The cluster is down\r\n");
        assertThat(client.call("SET " + A + " early", "SET " + A + " late"))
                .startsWith("-TRYAGAIN")
                .endsWith("| OK");
        assertThat(rig.cluster.get(A)).isEqualTo("late");
    }

    @Test
    void aCommandWhoseConnectionIsLostIsNotSentAgain() {
        client.call("PING");
        FakeNode node = rig.cluster.owner(A);
        node.freeze();
        client.send("INCR " + A);
        node.closeConnections();
        node.thaw();
        assertThat(client.replies()).singleElement().asString().contains("may or may not have run");
        assertThat(client.call("GET " + A)).isEqualTo("1");
    }
}
