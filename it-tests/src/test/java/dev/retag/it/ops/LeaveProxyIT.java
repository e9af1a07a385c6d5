package dev.retag.it.ops;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.retag.it.lab.Lab;
import dev.retag.it.lab.Run;
import dev.retag.it.lab.Spawned;
import dev.retag.it.lab.Tools;
import dev.retag.it.lab.Waits;
import dev.retag.it.proxy.Served;
import dev.retag.it.rewrite.SpringPeople;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** The way off the proxy, with a real Spring Data repository and real BullMQ flows. */
class LeaveProxyIT {
    private static final String PLAN = """
            job: tenant-42
            rules:
              - {from: "{bull}:<queue>:<rest*>", to: "bull:{<queue>}:<rest>"}
              - {from: "{app}:person<rest*>", to: "{person}<rest>"}
            """;

    @AutoClose
    final Lab lab = Lab.open();

    @Test
    void indexesAndPendingFlowsGoOnUnderTheNewPrefixWithNoProxy() throws Exception {
        lab.plan(PLAN);
        lab.env().put("RETAG_FULL_SPEED", "true");
        lab.retag("init");
        Served proxy = Served.start(lab);
        // Some flows finish behind the proxy, one is left half done, and the others have not begun.
        Process flows = flows(proxy.port(), "{bull}", "mail", 20, 10);
        finish(people(proxy.port(), "{app}:person", 0));
        int parents = Integer.parseInt(finish(flows));
        lab.retag("migrate", "--max-hold", "60s");
        parents += Integer.parseInt(finish(flows(proxy.port(), "{bull}", "mail", 5, 3)));

        Programs programs = new Programs(lab.dir());
        Path stopping = lab.dir().resolve("stopping");
        programs.script("stop.sh", "touch '%s'; while [ -e '%<s' ]; do sleep 0.05; done".formatted(stopping));
        programs.script("switch.sh", "true");
        programs.script("start.sh", "test $RETAG_HOOK_LIVE = new");
        CompletableFuture<Boolean> stopped = CompletableFuture.supplyAsync(() -> {
            Waits.until("stop.sh", () -> Files.exists(stopping));
            ((Run) proxy.command()).stop();
            return stopping.toFile().delete();
        });
        lab.plan(PLAN + "stored-names: rewrite\n");
        try (Runbook book = new Runbook(lab, "docs/appendix/without-a-proxy.md", "Leaving the proxy")) {
            assertThat(book.run("plan").out()).contains("Stored names to rewrite", ":idx", ":dependencies");
            assertThat(book.run("rewrite").out()).contains("Rewritten");
            assertThat(stopped.join()).isTrue();

            int port = lab.db().primaries().get(0).port();
            flows = flows(port, "bull", "{mail}", 0, 25 * 4 - 13);
            finish(people(port, "{person}", 1));
            assertThat(Integer.parseInt(finish(flows))).isEqualTo(25 - parents).isGreaterThan(20);
            book.run("cleanup", "forget");
        }
        assertThat(lab.oracle().keys("*")).map(key -> String.valueOf(key.tag())).containsOnly("mail", "person");
    }

    private Process people(int port, String keyspace, int round) throws IOException {
        List<String> command = new ArrayList<>(Spawned.java());
        String classes = command.remove(command.size() - 1);
        command.add(Path.of("target/dependency/lettuce-for-spring.jar") + File.pathSeparator + classes);
        command.addAll(List.of(SpringPeople.class.getName(), "" + port, keyspace, "" + round));
        return start(new ProcessBuilder(command));
    }

    private Process flows(int port, String prefix, String queue, int add, int work) throws Exception {
        String script = "src/test/resources/dev/retag/it/rewrite/flows.js";
        ProcessBuilder node = new ProcessBuilder(
                Tools.require("node").toString(), script, "" + port, prefix, queue, "" + add, "" + work);
        node.environment()
                .put(
                        "NODE_PATH",
                        Tools.nodeModules(Path.of("queues").toAbsolutePath()).toString());
        return start(node);
    }

    private Process start(ProcessBuilder builder) throws IOException {
        Process process = builder.redirectErrorStream(true).start();
        lab.own(process::destroyForcibly);
        return process;
    }

    /** Returns the last line that it printed. */
    private static String finish(Process process) throws IOException, InterruptedException {
        String said = new String(process.getInputStream().readAllBytes(), UTF_8);
        assertThat(process.waitFor()).as(said).isZero();
        return said.lines().reduce("", (earlier, last) -> last);
    }
}
