package dev.retag.proxy.upstream;

import static dev.retag.proxy.fake.Orders.A;
import static dev.retag.proxy.fake.Orders.B;
import static dev.retag.proxy.fake.Orders.NEW_B;
import static org.assertj.core.api.Assertions.assertThat;

import dev.retag.proxy.fake.FakeClient;
import dev.retag.proxy.fake.FakeLink;
import dev.retag.proxy.fake.FakeNode;
import dev.retag.proxy.fake.ProxyRig;
import org.junit.jupiter.api.Test;

class NodeConnectionTest {
    private final ProxyRig rig = new ProxyRig();
    private final FakeClient client = rig.connect();

    @Test
    void aFailureInTheMiddleOfASendClosesTheConnectionAndCrossesNoReply() {
        client.call("SET " + A + " first", "SET " + B + " second");
        FakeNode node = rig.cluster.owner(A);
        NodeConnection shared =
                rig.services.pools().acquire(Login.INITIAL).shared().to(node.address);
        node.freeze();
        client.send("GET " + A);
        FutureReply broken = new FutureReply();
        shared.send(
                out -> {
                    out.header('*', 2);
                    throw new OutOfMemoryError();
                },
                broken);
        FakeClient other = rig.connect().send("GET " + B);
        node.thaw();
        assertThat(shared.isClosed()).isTrue();
        assertThat(broken.join().isRefusal()).isTrue();
        assertThat(client.replies()).singleElement().asString().contains("may or may not have run");
        assertThat(other.replies()).containsExactly("second");
    }

    @Test
    void aReplyThatNothingAskedForClosesTheConnection() {
        client.call("SET " + A + " mine");
        FakeLink link = rig.cluster.owner(A).linkOf("SET");
        link.write("+stray\r\n");
        rig.loop.settle();
        assertThat(link.isClosed()).isTrue();
        assertThat(client.call("GET " + A)).isEqualTo("mine");
    }

    @Test
    void aFrozenNodeStopsNeitherPingNorNewClients() {
        rig.cluster.owner(A).freeze();
        client.send("PING", "SET " + NEW_B + " 1");
        rig.loop.pass(300);
        assertThat(client.replies()).containsExactly("PONG", "OK");
    }

    @Test
    void aLargeCommandGoesDownAConnectionOfItsOwn() {
        client.call("INCR " + A, "SET " + B + " " + "v".repeat(600_000));
        FakeNode node = rig.cluster.owner(A);
        assertThat(node.linkOf("SET")).isNotSameAs(node.linkOf("INCR"));
    }
}
