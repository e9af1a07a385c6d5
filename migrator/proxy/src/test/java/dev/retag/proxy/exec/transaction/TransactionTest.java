package dev.retag.proxy.exec.transaction;

import static dev.retag.proxy.fake.Orders.A;
import static dev.retag.proxy.fake.Orders.NEW_A;
import static org.assertj.core.api.Assertions.assertThat;

import dev.retag.proxy.fake.FakeClient;
import dev.retag.proxy.fake.ProxyRig;
import dev.retag.proxy.resp.Reply;
import org.junit.jupiter.api.Test;

class TransactionTest {
    private final ProxyRig rig = new ProxyRig();
    private final FakeClient client = rig.connect();

    @Test
    void aTransactionThatBeganBeforeTheSwitchRunsWholeAfterIt() {
        assertThat(client.call("MULTI", "INCR " + A)).isEqualTo("OK | QUEUED");
        assertThat(rig.gate.running()).isZero();
        rig.gate.cutOver();
        assertThat(client.call("INCR " + A, "EXEC")).isEqualTo("QUEUED | [1, 2]");
        assertThat(rig.cluster.received("INCR")).containsOnly("INCR " + NEW_A);
    }

    @Test
    void aRedirectedTransactionRunsOnce() {
        client.call("PING");
        rig.cluster.moveSlot(A);
        assertThat(client.call("MULTI", "INCR " + A, "EXEC", "GET " + A)).endsWith("[1] | 1");
    }

    @Test
    void aWatchFailsTheTransactionAfterAWriteOrASwitch() {
        client.call("WATCH " + A);
        rig.connect().call("SET " + A + " 1");
        assertThat(client.call("MULTI", "INCR " + A, "EXEC")).endsWith("nil");
        client.call("WATCH " + A);
        rig.gate.cutOver();
        assertThat(client.call("MULTI", "INCR " + A, "EXEC")).endsWith("nil");
        assertThat(client.call("WATCH " + A, "MULTI", "INCR " + A, "EXEC")).endsWith("[1]");
    }

    @Test
    void commandsWithNoKeyKeepTheirPlacesInTheReply() {
        assertThat(client.call(
                        "MULTI", "CLIENT SETNAME a", "INCR " + A, "SELECT 0", "KEYS *", "EXEC", "CLIENT GETNAME"))
                .endsWith("[OK, 1, OK, [" + A + "]] | a");
    }

    @Test
    void aListingBetweenWritesIsRefusedWholeAndReported() {
        assertThat(client.call("MULTI", "INCR " + A, "KEYS *", "INCR " + A, "EXEC"))
                .contains("| -EXECABORT");
        assertThat(rig.cluster.get(A)).isNull();
        assertThat(rig.findingCases()).contains("proxy-limit MULTI KEYS");
    }

    @Test
    void anErrorInQueueingComesWithTheExecAndIsReported() {
        rig.cluster.owner(A).answerOnce("INCR", "-OOM no room\r\n");
        assertThat(client.call("MULTI", "SET " + A + " 1", "INCR " + A, "EXEC"))
                .endsWith("QUEUED | -EXECABORT Transaction discarded because of: OOM no room");
        assertThat(rig.cluster.get(A)).isNull();
        assertThat(rig.findingCases()).contains("proxy-differs MULTI");
    }

    @Test
    void aNodeThatHasJustRefusedACommandIsAskedBeforeEachIsQueued() {
        rig.cluster.owner(A).answerOnce("SET", "-OOM no room\r\n");
        rig.connect().call("SET " + A + " 1");
        rig.cluster.owner(A).answerOnce("PING", "-OOM no room\r\n");
        assertThat(client.call("MULTI", "INCR " + A, "INCR " + A, "EXEC"))
                .isEqualTo("OK | -OOM no room | QUEUED | -EXECABORT Transaction discarded because of previous errors.");
        assertThat(rig.cluster.get(A)).isNull();
        assertThat(rig.findings).isEmpty();

        rig.loop.pass(11_000);
        int asked = rig.cluster.received("PING").size();
        assertThat(client.call("MULTI", "INCR " + A, "EXEC")).isEqualTo("OK | QUEUED | [1]");
        assertThat(rig.cluster.received("PING")).hasSize(asked);
    }

    @Test
    void aNodeThatStaysBusyIsTheReasonOfTheAbort() {
        client.call("CONFIG SET lua-time-limit 10");
        rig.cluster.owner(A).answer("PING", request -> Reply.error("BUSY with a script"));
        assertThat(client.call("MULTI", "INCR " + A, "EXEC"))
                .isEqualTo(
                        "OK | -BUSY with a script | -EXECABORT Transaction discarded because of: BUSY with a script");
    }

    @Test
    void aUserWhoMayNotUseMultiHearsSoAtOnce() {
        rig.cluster.nodes.forEach(node -> node.answer("MULTI", request -> Reply.error("NOPERM multi")));
        rig.cluster.nodes.forEach(node -> node.answer("EXEC", request -> Reply.error("ERR EXEC without MULTI")));
        assertThat(client.call("MULTI")).isEqualTo("-NOPERM multi");
    }
}
