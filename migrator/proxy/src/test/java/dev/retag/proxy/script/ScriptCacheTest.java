package dev.retag.proxy.script;

import static dev.retag.proxy.fake.Orders.A;
import static dev.retag.proxy.fake.Orders.NEW_A;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.retag.proxy.fake.FakeClient;
import dev.retag.proxy.fake.FakeCommands;
import dev.retag.proxy.fake.FakeNode;
import dev.retag.proxy.fake.ProxyRig;
import dev.retag.proxy.resp.Reply;
import dev.retag.proxy.route.ScriptText;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class ScriptCacheTest {
    private final ProxyRig rig = new ProxyRig();
    private final FakeClient client = rig.connect();

    @Test
    void theLeastRecentlyUsedScriptIsForgotten() {
        ScriptCache cache = new ScriptCache(FakeCommands.TABLE, 5000);
        List<String> shas = new ArrayList<>();
        for (String text : List.of("return 1", "return 2", "return 1", "return 3")) {
            cache.remember(text.getBytes(UTF_8), script -> shas.add(script.sha()));
        }
        assertThat(shas).map(sha -> cache.find(sha) != null).containsExactly(true, false, true);
    }

    @Test
    void aScriptThatUsesOnlyItsKeysRunsAsItIsAlsoWhereItWasFlushed() {
        String text = "return redis.call('GET', KEYS[1])";
        String sha = client.sendWords("SCRIPT", "LOAD", text).replies().get(0);
        rig.gate.cutOver();
        assertThat(client.call("EVALSHA " + sha + " 1 " + A)).isEqualTo("[" + NEW_A + "]");
        FakeNode node = rig.cluster.owner(NEW_A);
        assertThat(node.received("EVALSHA")).containsExactly("EVALSHA " + sha + " 1 " + NEW_A);
        node.answerOnce("EVALSHA", "-NOSCRIPT No matching script. Please use EVAL.\r\n");
        assertThat(client.call("EVALSHA " + sha + " 1 " + A)).isEqualTo("[" + NEW_A + "]");
        assertThat(node.received("EVAL")).contains("EVAL " + text + " 1 " + NEW_A);
    }

    @Test
    void aStoredTextThatDoesNotHaveItsShaIsNotRun() {
        String sha = ScriptText.sha1("return 1".getBytes(UTF_8));
        rig.cluster.nodes.forEach(node -> node.answer("HGET", request -> Reply.bulk("return 2")));
        assertThat(client.call("EVALSHA " + sha + " 1 " + A)).startsWith("-NOSCRIPT");
    }
}
