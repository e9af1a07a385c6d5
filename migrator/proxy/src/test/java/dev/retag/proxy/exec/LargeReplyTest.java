package dev.retag.proxy.exec;

import static dev.retag.proxy.fake.Orders.A;
import static dev.retag.proxy.fake.Orders.B;
import static dev.retag.proxy.fake.Orders.NEW_A;
import static dev.retag.proxy.fake.Orders.NEW_B;
import static org.assertj.core.api.Assertions.assertThat;

import dev.retag.proxy.fake.FakeClient;
import dev.retag.proxy.fake.ProxyRig;
import dev.retag.proxy.resp.Reply;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class LargeReplyTest {
    private final ProxyRig rig = new ProxyRig();
    private final FakeClient client = rig.connect();
    private final String large = "v".repeat(3 * ProxyRig.FRAME_BYTES);

    @Test
    void aReplyOverTheLimitIsStreamedInItsTurn() {
        rig.gate.cutOver();
        rig.cluster.set(NEW_B, large);
        client.call("PING");
        rig.cluster.owner(NEW_A).freeze();
        assertThat(client.call("GET " + A, "GET " + B, "PING")).isEmpty();
        rig.cluster.owner(NEW_A).thaw();
        assertThat(client.replies()).map(String::length).containsExactly(3, large.length(), 4);
    }

    @Test
    void aPoppedElementOverTheLimitArrivesUnderItsOldName() {
        rig.gate.cutOver();
        rig.cluster
                .owner(NEW_A)
                .answerOnce("BLPOP", Reply.strings(List.of(NEW_A, large)).toString());
        assertThat(client.call("BLPOP " + A + " 0").replace(large, "large")).isEqualTo("[" + A + ", large]");
    }

    @Test
    void aNodeThatIsLostInMidReplyEndsTheClientsConnection() {
        rig.cluster.owner(A).answerOnce("GET", "$" + 2 * large.length() + "\r\n" + large);
        client.send("GET " + A);
        rig.cluster.owner(A).closeConnections();
        assertThat(client.replies()).isEmpty();
        assertThat(client.isClosed()).isTrue();
        assertThat(rig.sessions).isEmpty();
    }

    @Test
    void aClientThatDoesNotReadLeavesItsReplyWithTheNodeAndHoldsUpNobody() {
        rig.cluster.set(A, large + large);
        client.setPeerReading(false);
        client.send("GET " + A);
        assertThat(rig.cluster.owner(A).linkOf("GET").unread()).isGreaterThan(large.length());
        assertThat(rig.connect().call("INCR " + B)).isEqualTo("1");
        client.setPeerReading(true);
        assertThat(client.replies()).map(String::length).containsExactly(2 * large.length());
    }

    @Test
    void otherClientsGoRoundALargeReplyThatIsUnderWay() {
        rig.cluster.owner(A).answerOnce("GET", "$" + 2 * large.length() + "\r\n" + large);
        client.send("GET " + A);

        assertThat(rig.connect().call("INCR " + B)).isEqualTo("1");
    }

    @Test
    void aClientThatHasReadALargeReplySharesNoConnectionAnyMore() {
        rig.cluster.set(A, large);
        client.call("GET " + A);

        client.call("GET " + B);
        rig.connect().call("INCR " + B);

        assertThat(rig.cluster.owner(A).linkOf("GET"))
                .isNotSameAs(rig.cluster.owner(A).linkOf("INCR"));
    }

    @Test
    void aSplitReadWithAValueOverTheLimitArrivesWhole() {
        rig.gate.cutOver();
        rig.cluster.set(NEW_A, large);
        rig.cluster.set(NEW_B, "small");
        assertThat(client.call("MGET " + B + " " + A + " {t}:d:x " + B, "PING").replace(large, "large"))
                .isEqualTo("[small, large, nil, small] | PONG");
        assertThat(rig.findings).isEmpty();
    }

    @Test
    void afterOneLargeSplitReadTheNextStandsBeforeNoOtherClient() {
        rig.gate.cutOver();
        rig.cluster.set(NEW_A, large);
        client.call("MGET " + A + " " + B);
        rig.cluster.owner(NEW_A).answerOnce("MGET", "*1\r\n$" + 2 * large.length() + "\r\n" + large);
        rig.connect().send("MGET " + A + " " + B);
        assertThat(rig.connect().call("SET " + A + " 1")).isEqualTo("OK");
    }

    /** Gives an MGET of more than all clients' buffers may hold. */
    private String readOfManyValues(List<String> values) {
        StringBuilder command = new StringBuilder("MGET");
        for (int i = 0; i < 400; i++) {
            values.add(i + "v".repeat(i % 100 < 50 ? 10 : 100_000));
            rig.cluster.set("{o" + i + "}:t:x", values.get(i));
            command.append(" {t}:o").append(i).append(":x");
        }
        return command.toString();
    }

    @Test
    void aLargeSplitReadGoesAtItsClientsPaceAndSeesNoLaterWrite() {
        rig.gate.cutOver();
        List<String> values = new ArrayList<>();
        client.setPeerReading(false);
        client.send(readOfManyValues(values), "SET {t}:o399:x later");
        assertThat(rig.connect().call("INCR " + B)).isEqualTo("1");
        assertThat(client.unsentMemory()).isLessThan(4L * ProxyRig.FRAME_BYTES);
        client.setPeerReading(true);
        rig.loop.pass(200);
        assertThat(client.replies().equals(List.of(values.toString(), "OK"))).isTrue();
    }

    @Test
    void aLargeSplitReadThatCannotGoOnEndsTheClientsConnection() {
        rig.gate.cutOver();
        client.setPeerReading(false);
        client.send(readOfManyValues(new ArrayList<>()));
        rig.cluster.nodes.forEach(node -> node.answer("MGET", request -> Reply.error("LOADING")));
        client.setPeerReading(true);
        assertThat(client.replies()).isEmpty();
        assertThat(client.isClosed()).isTrue();
        assertThat(rig.sessions).isEmpty();
    }
}
