package dev.retag.proxy.exec;

import static dev.retag.proxy.fake.Orders.A;
import static org.assertj.core.api.Assertions.assertThat;

import dev.retag.proxy.fake.FakeClient;
import dev.retag.proxy.fake.FakeNode;
import dev.retag.proxy.fake.ProxyRig;
import org.junit.jupiter.api.Test;

class BlockingTest {
    private final ProxyRig rig = new ProxyRig();
    private final FakeClient client = rig.connect();
    private final FakeNode old = rig.cluster.owner(A);

    @Test
    void aBlockedPopYieldsToAHoldAndGoesOnUnderItsNewName() {
        assertThat(client.call("BLPOP " + A + " 0")).isEmpty();
        rig.gate.hold();
        assertThat(rig.gate.running()).isZero();
        rig.gate.cutOver();
        rig.connect().call("RPUSH " + A + " job");
        assertThat(client.replies()).containsExactly("[" + A + ", job]");
    }

    @Test
    void aHoldDoesNotLengthenTheTimeout() {
        client.send("BLPOP " + A + " 1");
        rig.loop.pass(600);
        rig.gate.hold();
        rig.gate.cutOver();
        rig.loop.pass(350);
        assertThat(client.replies()).isEmpty();
        rig.loop.pass(30);
        assertThat(client.replies()).containsExactly("nil");
    }

    @Test
    void aClientThatHangsUpTakesNoElement() {
        client.send("BLPOP " + A + " 0").endInput();
        rig.loop.settle();
        rig.connect().call("RPUSH " + A + " job");
        assertThat(old.lists.get(A)).containsExactly("job");
        assertThat(client.isClosed()).isTrue();
        assertThat(rig.gate.running()).isZero();
    }

    @Test
    void clientUnblockEndsTheWaitEitherWay() {
        String id = client.call("CLIENT ID");
        FakeClient other = rig.connect();
        client.send("BLPOP " + A + " 0");
        assertThat(other.call("CLIENT UNBLOCK " + id)).isEqualTo("1");
        assertThat(client.call("BLPOP " + A + " 0")).isEqualTo("nil");
        assertThat(other.call("CLIENT UNBLOCK " + id + " ERROR")).isEqualTo("1");
        assertThat(client.call("PING")).isEqualTo("-UNBLOCKED client unblocked via CLIENT UNBLOCK | PONG");
        assertThat(other.call("CLIENT UNBLOCK " + id)).isEqualTo("0");
    }

    @Test
    void withNoConnectionToBlockOnItPollsAndHoldsUpNobody() {
        client.call("PING");
        old.setAccepting(false);
        assertThat(client.call("BLPOP " + A + " 0")).isEmpty();
        assertThat(rig.connect().call("RPUSH " + A + " job")).isEqualTo("1");
        rig.loop.pass(200);
        assertThat(client.replies()).containsExactly("[" + A + ", job]");
    }

    @Test
    void theNextClientToBlockWaitsForNoHandshake() {
        client.call("BLPOP " + A + " 0");
        FakeClient next = rig.connect();
        next.call("PING");
        old.freeze();
        next.send("BLPOP " + A + " 0");
        assertThat(old.received("BLPOP")).hasSize(2);
    }

    @Test
    void theLastIdOfAStreamIsPinnedBeforeItBlocks() {
        old.answerOnce("XREVRANGE", "*1\r\n*2\r\n$3\r\n7-1\r\n*0\r\n");
        client.call("XREAD BLOCK 0 STREAMS " + A + " $");
        assertThat(old.received("XREAD")).containsExactly("XREAD BLOCK 0 STREAMS " + A + " 7-1");
    }
}
