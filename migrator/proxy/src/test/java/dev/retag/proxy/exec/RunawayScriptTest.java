package dev.retag.proxy.exec;

import static dev.retag.proxy.fake.Orders.A;
import static org.assertj.core.api.Assertions.assertThat;

import dev.retag.proxy.fake.FakeClient;
import dev.retag.proxy.fake.FakeNode;
import dev.retag.proxy.fake.ProxyRig;
import org.junit.jupiter.api.Test;

class RunawayScriptTest {
    private static final String LOOP = "while redis.call('get', KEYS[1]) do end";

    private final ProxyRig rig = new ProxyRig();
    private final FakeClient client = rig.connect();
    private final FakeNode node = rig.cluster.owner(A);

    /** Whether another client's command then goes down the script's connection. */
    private boolean sharesItsConnection(String script) {
        client.sendWords("EVAL", script, "1", A).replies();
        Object link = node.linkOf("EVAL " + script);
        rig.connect().call("GET " + A);
        return node.linkOf("GET") == link;
    }

    @Test
    void aScriptWithNoLoopSharesAConnection() {
        assertThat(sharesItsConnection("return redis.call('get', KEYS[1])")).isTrue();
    }

    @Test
    void aLoopHasAConnectionToItselfUntilItHasEnded() {
        assertThat(sharesItsConnection(LOOP)).isFalse();
        node.closeConnections();
        assertThat(sharesItsConnection(LOOP)).isTrue();
    }

    @Test
    void aScriptThatWasKilledNeverSharesAgain() {
        node.answerOnce("EVAL " + LOOP, "-ERR Script killed by user with SCRIPT KILL...\r\n");
        for (int run = 0; run < 3; run++) {
            assertThat(sharesItsConnection(LOOP)).isFalse();
        }
    }

    @Test
    void itsOwnClientsNextCommandsWaitForIt() {
        client.call("PING");
        node.answerOnce("EVAL " + LOOP, "");
        client.sendWords("EVAL", LOOP, "1", A);
        assertThat(client.call("PING")).isEmpty();
        assertThat(rig.cluster.received("PING")).hasSize(1);
    }
}
