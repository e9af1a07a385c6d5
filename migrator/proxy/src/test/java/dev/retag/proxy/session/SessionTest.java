package dev.retag.proxy.session;

import static dev.retag.proxy.fake.Orders.A;
import static dev.retag.proxy.fake.Orders.NEW_A;
import static org.assertj.core.api.Assertions.assertThat;

import dev.retag.proxy.fake.FakeClient;
import dev.retag.proxy.fake.ProxyRig;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class SessionTest {
    private final ProxyRig rig = new ProxyRig();
    private final FakeClient client = rig.connect();

    @Test
    void commandsRunWithNoReplyAfterClientReplyOffOrSkip() {
        assertThat(client.call(
                        "CLIENT REPLY OFF",
                        "INCR " + A,
                        "NOSUCH",
                        "CLIENT REPLY SKIP",
                        "INCR " + A,
                        "INCR " + A,
                        "CLIENT REPLY ON"))
                .isEqualTo("OK");
        assertThat(client.call("CLIENT REPLY SKIP", "INCR " + A, "GET " + A)).isEqualTo("4");
    }

    @Test
    void aCommandThatOnlyLooksLikeClientReplyOnStaysMuted() {
        assertThat(client.call("CLIENT REPLY OFF", "SET reply on", "CLIENT REPLY ON"))
                .isEqualTo("OK");
    }

    @Test
    void whatWasSentBeforeAHalfCloseRunsAndIsAnswered() {
        rig.gate.hold();
        client.send("INCR " + A, "INCR " + A).endInput();
        rig.gate.cutOver();
        assertThat(client.replies()).containsExactly("1", "2");
        assertThat(client.isClosed()).isTrue();
    }

    @Test
    void whatWasSentBeforeACloseRuns() {
        rig.gate.hold();
        client.send("INCR " + A, "INCR " + A).close();
        rig.gate.cutOver();
        assertThat(rig.cluster.get(NEW_A)).isEqualTo("2");
        assertThat(rig.sessions).isEmpty();
    }

    @Test
    void aProtocolErrorComesAfterTheRepliesBeforeIt() {
        client.write("INCR a\r\n*1\r\n:1\r\nINCR a\r\n");
        assertThat(client.replies()).containsExactly("1", "-ERR Protocol error: expected '$', got ':'");
        assertThat(client.isClosed()).isTrue();
    }

    @Test
    void aClientMayWriteItsWholePipelineBeforeItReads() {
        rig.cluster.set(A, "v".repeat(100));
        client.setPeerReading(false);
        client.send(Collections.nCopies(60_000, "GET " + A).toArray(String[]::new));
        rig.loop.pass(50);
        assertThat(client.unread()).isZero();
        client.setPeerReading(true);
        assertThat(client.replies()).hasSize(60_000);
    }

    @Test
    void whenTheBuffersAreFullOnlyThoseThatHoldTheMostAreDisconnected() {
        client.call("MULTI", "INCR " + A);
        List<FakeClient> stalled = Stream.generate(rig::connect).limit(12).toList();
        stalled.forEach(subscriber -> subscriber.call("SUBSCRIBE news"));
        stalled.forEach(subscriber -> subscriber.setPeerReading(false));
        FakeClient publisher = rig.connect();
        IntStream.range(0, 30).forEach(i -> publisher.call("PUBLISH news " + "v".repeat(100_000)));
        assertThat(stalled.stream().mapToLong(FakeClient::unsentMemory).sum())
                .isLessThanOrEqualTo(ProxyRig.BUFFER_BYTES);
        assertThat(stalled).anyMatch(FakeClient::isClosed).anyMatch(subscriber -> !subscriber.isClosed());
        assertThat(client.call("EXEC")).isEqualTo("[1]");
    }

    @Test
    void killingAClientLeavesTheOthersOfItsSharedConnection() {
        String id = client.call("CLIENT ID");
        FakeClient other = rig.connect();
        other.call("PING");
        rig.cluster.owner(A).freeze();
        client.send("INCR " + A);
        other.send("INCR " + A);
        FakeClient killer = rig.connect().send("CLIENT KILL ID " + id);
        rig.loop.pass(300);
        rig.cluster.owner(A).thaw();
        assertThat(killer.replies()).containsExactly("1");
        assertThat(other.replies()).containsExactly("2");
        assertThat(client.isClosed()).isTrue();
    }

    @Test
    void aClientPastTheLimitIsToldWhy() {
        IntStream.range(1, ProxyRig.MAX_CLIENTS).forEach(i -> rig.connect());
        assertThat(rig.connect().replies()).containsExactly("-ERR max number of clients reached");
        assertThat(client.call("PING")).isEqualTo("PONG");
    }
}
