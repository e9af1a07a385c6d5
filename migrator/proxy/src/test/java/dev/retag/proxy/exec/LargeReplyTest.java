package dev.retag.proxy.exec;

import static dev.retag.proxy.fake.Orders.A;
import static dev.retag.proxy.fake.Orders.B;
import static dev.retag.proxy.fake.Orders.NEW_A;
import static dev.retag.proxy.fake.Orders.NEW_B;
import static org.assertj.core.api.Assertions.assertThat;

import dev.retag.proxy.fake.FakeClient;
import dev.retag.proxy.fake.ProxyRig;
import dev.retag.proxy.resp.Reply;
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
    void aSplitReadOverTheLimitFailsAloneAndIsReported() {
        rig.gate.cutOver();
        rig.cluster.set(NEW_A, large);
        assertThat(client.call("MGET " + A + " " + B, "PING"))
                .startsWith("-TOOLARGE")
                .endsWith("| PONG");
        assertThat(rig.findingCases()).contains("proxy-limit a large reply");
    }
}
