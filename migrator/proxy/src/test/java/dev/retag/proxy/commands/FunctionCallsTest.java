package dev.retag.proxy.commands;

import static dev.retag.proxy.fake.Orders.A;
import static dev.retag.proxy.fake.Orders.NEW_A;
import static org.assertj.core.api.Assertions.assertThat;

import dev.retag.proxy.fake.FakeClient;
import dev.retag.proxy.fake.ProxyRig;
import dev.retag.proxy.resp.Reply;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class FunctionCallsTest {
    private static final String PLAIN = "redis.register_function('f', function(k) return redis.call('GET', k[1]) end)";
    private static final String BUILDS = PLAIN.replace("k[1]", "k[1] .. ':n'");
    private static final String CALL = "FCALL F 1 " + A;

    private final ProxyRig rig = new ProxyRig();
    private final FakeClient client = rig.connect();
    private Reply libraries = Reply.array();

    @BeforeEach
    void listLibraries() {
        rig.cluster.nodes.forEach(node -> node.answer("FUNCTION LIST", request -> libraries));
    }

    private void load(String body) {
        Reply function =
                Reply.map(2, Reply.bulk("name"), Reply.bulk("f"), Reply.bulk("flags"), Reply.strings(List.of()));
        libraries = Reply.array(Reply.map(
                2,
                Reply.bulk("engine"),
                Reply.bulk("LUA"),
                Reply.bulk("functions"),
                Reply.array(function),
                Reply.bulk("library_code"),
                Reply.bulk("#!lua name=shop\n" + body)));
    }

    /** A fake node answers a script with its keys, and a function with OK. */
    private boolean runsAsScript() {
        return client.call(CALL).startsWith("[");
    }

    @Test
    void aPlainFunctionGoesAsItIsWithNoFinding() {
        load(PLAIN);
        client.call(CALL);
        rig.gate.cutOver();
        client.call(CALL);
        assertThat(rig.cluster.received("FCALL")).containsExactlyInAnyOrder(CALL, "FCALL F 1 " + NEW_A);
        assertThat(rig.findings).isEmpty();
    }

    @Test
    void oneThatBuildsNamesRunsAsAScriptAlsoInATransaction() {
        load(BUILDS);
        rig.gate.cutOver();
        assertThat(client.call("MULTI", CALL, "EXEC", CALL))
                .isEqualTo("OK | QUEUED | [[" + NEW_A + "]] | [" + NEW_A + "]");
        assertThat(rig.findingCases()).containsExactly("proxy-differs FCALL F");
    }

    @Test
    void aChangedLibraryIsTakenUpAtOnceThroughThisProxyAndOtherwiseWithinASecond() {
        load(PLAIN);
        assertThat(runsAsScript()).isFalse();
        load(BUILDS);
        client.call("FUNCTION LOAD REPLACE code");
        assertThat(runsAsScript()).isTrue();
        load(PLAIN);
        rig.loop.pass(1000);
        assertThat(runsAsScript()).isFalse();
    }

    @Test
    void oneThatKeepsStateIsReported() {
        load("local seen = {} " + BUILDS);
        assertThat(runsAsScript()).isFalse();
        assertThat(rig.findingCases()).containsExactly("built-name FCALL F");
    }

    @Test
    void soIsOneWhoseUserMayNotRunScripts() {
        load(BUILDS);
        rig.cluster.nodes.forEach(node -> node.answer("EVAL", request -> Reply.error("NOPERM eval")));
        assertThat(runsAsScript()).isFalse();
        assertThat(rig.findingCases()).containsExactly("built-name FCALL F");
    }

    @Test
    void soIsOneThatTheProxyMayNotRead() {
        libraries = Reply.error("NOPERM function|list");
        assertThat(client.call(CALL, CALL)).isEqualTo("OK | OK");
        assertThat(rig.cluster.received("FUNCTION")).hasSize(1);
        assertThat(rig.findingCases()).containsExactly("built-name FCALL F");
    }

    @Test
    void aBusyNodeAnswersForAFunctionThatIsNotKnownYet() {
        libraries = Reply.error("BUSY with a script");
        assertThat(client.call(CALL)).isEqualTo("-BUSY with a script");
        assertThat(rig.cluster.received("FCALL")).isEmpty();
    }
}
