package dev.retag.proxy.push;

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

class TrackingTest {
    private final ProxyRig rig = new ProxyRig();
    private final FakeClient client = rig.connect();

    private void invalidate(String lastCommand, String... keys) {
        rig.cluster
                .owner(NEW_A)
                .linkOf(lastCommand)
                .write(Reply.push(3, Reply.bulk("invalidate"), Reply.strings(List.of(keys)))
                        .toString());
    }

    @Test
    void aBroadcastComesAsOneMessageForEachPrefix() {
        rig.gate.cutOver();
        client.call("HELLO 3", "CLIENT TRACKING ON BCAST PREFIX {t}:b: PREFIX {t}:c:");
        invalidate("CLIENT TRACKING", NEW_A, "{d}:t:x", NEW_B);
        assertThat(client.replies()).containsExactly("[invalidate, [" + A + "]]", "[invalidate, [" + B + "]]");
    }

    @Test
    void aNewNameThatWasReadInATransactionIsInvalidatedToo() {
        rig.gate.cutOver();
        client.call("HELLO 3", "CLIENT TRACKING ON", "MULTI", "GET " + NEW_A, "EXEC");
        invalidate("EXEC", NEW_A);
        assertThat(client.replies()).containsExactly("[invalidate, [" + A + ", " + NEW_A + "]]");
    }

    @Test
    void aFlushEmptiesEveryCacheAndItsOwnClientHearsOfNoSingleKey() {
        rig.gate.cutOver();
        rig.cluster.set(NEW_A, "1");
        FakeClient other = rig.connect();
        other.call("HELLO 3", "CLIENT TRACKING ON");
        client.call("HELLO 3", "CLIENT TRACKING ON", "GET " + A);
        rig.cluster.nodes.forEach(node -> node.answer("FLUSHDB", request -> Reply.error("ERR syntax error")));
        rig.cluster.owner(NEW_A).answer("UNLINK", request -> {
            invalidate("UNLINK", NEW_A);
            return Reply.integer(1);
        });
        assertThat(client.call("FLUSHDB")).isEqualTo("OK | [invalidate, nil]");
        assertThat(other.replies()).containsExactly("[invalidate, nil]");
        invalidate("UNLINK", NEW_A);
        assertThat(client.replies()).containsExactly("[invalidate, [" + A + "]]");
    }

    @Test
    void whatIsTrackedOutlastsAChangeOfProtocol() {
        rig.gate.cutOver();
        client.call("CLIENT TRACKING ON", "GET " + A);
        assertThat(client.call("HELLO 3", "GET " + A)).doesNotContain("invalidate");
        assertThat(rig.cluster.owner(NEW_A).received("HELLO", "CLIENT", "GET"))
                .containsSubsequence("GET " + NEW_A, "HELLO 3", "CLIENT TRACKING ON", "GET " + NEW_A);
    }

    @Test
    void aClientHearsThatTheConnectionItRedirectsToHasGone() {
        rig.gate.cutOver();
        FakeClient inbox = rig.connect();
        String id = inbox.call("CLIENT ID");
        client.call("HELLO 3", "CLIENT TRACKING ON REDIRECT " + id, "GET " + A);
        inbox.close();
        rig.loop.settle();
        invalidate("GET", NEW_A);
        assertThat(client.replies()).containsExactly("[tracking-redir-broken, " + id + "]");
    }
}
