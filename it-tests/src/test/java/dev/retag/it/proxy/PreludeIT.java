package dev.retag.it.proxy;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.retag.client.names.Key;
import dev.retag.client.names.Mapping;
import dev.retag.client.names.Rule;
import dev.retag.engine.plan.PlanFile;
import dev.retag.it.lab.ForgottenJobs;
import dev.retag.it.lab.Lab;
import dev.retag.it.lab.Run;
import dev.retag.proxy.route.Naming;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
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
        String json = Files.readString(Path.of("..", "docs", "internals", "name-vectors.json"));
        int checked = 0;
        for (var plan : new ObjectMapper().readTree(json)) {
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

    @Test
    void amongManyJobsAScriptAndACommandTakeANameThroughEachInTurn() {
        List<Mapping> jobs = new ArrayList<>();
        List<String> names = new ArrayList<>(List.of("{other}:order:1:a", "{t-1", "plain", "x{}{t-2}:order:1:a"));
        for (int tenant = 0; tenant < 25; tenant++) {
            jobs.add(rule("{t-#}:order:<id>:<rest*>", "{t-#:half:<id%2>}:order:<id>:<rest>", tenant));
            names.add("{t-" + tenant + "}:order:7:a");
            names.add("{t-" + tenant + "}:config");
            names.add("lock:x:{t-" + tenant + "}:cart:3");
        }
        for (int tenant = 0; tenant < 25; tenant += 2) {
            jobs.add(rule("{t-#:half:<h>}:order:<id>:<rest*>", "{t-#:order:<id>}:<h>:<rest>", tenant));
            jobs.add(rule("lock:<kind>:{t-#}:cart:<id>", "lock:<kind>:{t-#:cart:<id>}", tenant));
        }
        jobs.add(rule("{t-#}:config", "config:#", 3));
        jobs.add(rule("config:<n>", "{c<n>}:config", 0));
        jobs.add(rule("{t-1<more>}:config", "{t-#}:order:<more>:late", 2));
        ForgottenJobs.enter(lab, jobs);
        Wire wire = Served.of(lab, lab.startCli("proxy", "--url", lab.url(), "--listen", 0))
                .connect();

        for (String name : names) {
            Key live = Key.of(name);
            for (Mapping job : jobs) {
                live = Objects.requireNonNullElse(job.forward(live), live);
            }
            wire.call("INCR", name);
            assertThat(wire.call("EVAL", "return redis.call('INCR', ARGV[1])", 0, name))
                    .as(name)
                    .isEqualTo("2");
            assertThat(lab.db().text("GET", live)).as(name).isEqualTo("2");
        }
        assertThat(wire.call("KEYS", "{t-4}:order:*")).isEqualTo("[{t-4}:order:7:a]");
    }

    private static Mapping rule(String from, String to, int tenant) {
        return Mapping.of(List.of(), List.of(new Rule(from.replace("#", "" + tenant), to.replace("#", "" + tenant))));
    }
}
