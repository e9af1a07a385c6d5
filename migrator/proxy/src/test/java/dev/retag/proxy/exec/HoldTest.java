package dev.retag.proxy.exec;

import static dev.retag.proxy.fake.Orders.A;
import static dev.retag.proxy.fake.Orders.NEW_A;
import static org.assertj.core.api.Assertions.assertThat;

import dev.retag.client.protocol.Verdict;
import dev.retag.proxy.fake.FakeClient;
import dev.retag.proxy.fake.ProxyRig;
import org.junit.jupiter.api.Test;

class HoldTest {
    private final ProxyRig rig = new ProxyRig();
    private final FakeClient client = rig.connect();

    @Test
    void aHoldStopsMovingKeysAndWhatIsBehindThemUntilTheSwitch() {
        rig.gate.hold();
        assertThat(client.call("SET before 1", "INCR " + A, "SET behind 1")).isEqualTo("OK");
        assertThat(rig.connect().call("GET behind")).isEqualTo("nil");
        rig.gate.cutOver();
        assertThat(client.replies()).containsExactly("1", "OK");
        assertThat(rig.cluster.received("INCR")).containsExactly("INCR " + NEW_A);
    }

    @Test
    void aHoldThatNeverEndsFailsTheCommandUnrun() {
        rig.gate.hold();
        client.send("INCR " + A);
        rig.loop.pass(29_000);
        assertThat(client.replies()).isEmpty();
        rig.loop.pass(2_000);
        assertThat(client.replies())
                .singleElement()
                .asString()
                .startsWith("-CLUSTERDOWN")
                .contains("was not run");
        assertThat(rig.cluster.received("INCR")).isEmpty();
    }

    @Test
    void aFaultOfTheGateFailsOnlyMovingKeys() {
        rig.gate.setFault("the gate is gone");
        assertThat(client.call("GET " + A, "GET other")).isEqualTo("-ERR retag proxy: the gate is gone | nil");
    }

    @Test
    void aReplyWaitsUntilTheLeaseIsKnownToHaveHeld() {
        rig.gate.setVerdict(Verdict.PENDING);
        assertThat(client.call("INCR " + A)).isEmpty();
        rig.gate.setVerdict(Verdict.SAFE);
        assertThat(client.replies()).containsExactly("1");
        rig.gate.setVerdict(Verdict.IN_DOUBT);
        assertThat(client.call("INCR " + A)).contains("may or may not have taken effect");
    }

    @Test
    void aHoldWaitsForTheCommandOfAClientThatHasGone() {
        client.call("PING");
        rig.cluster.owner(A).freeze();
        client.send("INCR " + A).close();
        rig.loop.pass(100);
        assertThat(rig.gate.running()).isOne();
        rig.cluster.owner(A).thaw();
        rig.loop.settle();
        assertThat(rig.gate.running()).isZero();
        assertThat(rig.sessions).isEmpty();
    }
}
