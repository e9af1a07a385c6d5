package dev.retag.it.proxy;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.retag.client.names.Key;
import dev.retag.engine.plan.PlanFile;
import dev.retag.it.lab.Lab;
import dev.retag.it.lab.Run;
import dev.retag.proxy.route.Naming;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The Lua form of a plan's rules gives the names that the protocol's test vectors list. */
@Tag("every-server")
class PreludeIT {
    @AutoClose
    final Lab lab = Lab.open();

    @Test
    void namesBuiltInAScriptAreMappedAsTheVectorsSay() throws IOException {
        String page = Files.readString(Path.of("..", "docs", "gate.md"));
        String json = page.substring(page.indexOf("```json") + "```json".length());
        int checked = 0;
        for (var plan : new ObjectMapper().readTree(json.substring(0, json.indexOf("```")))) {
            lab.plan("job: vectors\nkeep: " + plan.get("keep") + "\nrules: " + plan.get("rules") + "\n");
            lab.db().primaries().forEach(node -> node.call("FLUSHALL"));
            lab.db()
                    .call(
                            "HSET",
                            "retag:{vectors}:switched",
                            "plan",
                            PlanFile.read(lab.plan()).mapping().toJson());
            Served proxy = Served.start(lab, "--switched");
            Wire wire = proxy.connect();
            for (var vector : plan.get("names")) {
                String old = vector.get(0).asText();
                Key live = Naming.key(vector.get(1).asText(old));
                // The script declares another name in the slot, so that the old one goes through the rules.
                Object declared = live.tag() == null ? live : "{" + Naming.text(live.tag()) + "}";
                assertThat(wire.call("EVAL", "return redis.call('SET', ARGV[1], ARGV[2])", 1, declared, old, ++checked))
                        .as(old)
                        .isEqualTo("OK");
                assertThat(lab.db().text("GET", live)).as(old).isEqualTo(Integer.toString(checked));
            }
            // A running proxy would put its catalogue back after the next flush.
            ((Run) proxy.command()).stop().expectExit(0);
        }
        assertThat(checked).isGreaterThan(20);
    }
}
