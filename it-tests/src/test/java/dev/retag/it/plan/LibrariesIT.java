package dev.retag.it.plan;

import static dev.retag.it.lab.Db.command;
import static dev.retag.it.lab.Orders.oldName;
import static dev.retag.it.plan.Reports.finding;
import static dev.retag.it.plan.Reports.texts;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.retag.client.names.Key;
import dev.retag.engine.plan.PlanFile;
import dev.retag.it.lab.Lab;
import dev.retag.it.lab.Tools;
import dev.retag.it.lab.Waits;
import dev.retag.it.proxy.Served;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.redisson.Redisson;
import org.redisson.api.RMapCache;
import org.redisson.api.RedissonClient;
import org.redisson.client.codec.StringCodec;
import org.redisson.config.Config;

/** Drafts and findings for the keys of libraries: real Bull, BullMQ and Redisson, and the others as their sources name them. */
class LibrariesIT {
    private static final Path QUEUES = Path.of("queues").toAbsolutePath();
    private static final String SESSION = "33fdd1b6-b496-4b33-9f7d-df96679d32fe";

    @AutoClose
    final Lab lab = Lab.open();

    @Test
    void oneQueueGetsNoDraftAndAPlanThatScattersItIsRefused() throws Exception {
        queues(List.of("add", "bullmq", "bull", "{mail}", 60), List.of("add", "bull", "{bull}", "jobs", 60));

        assertThat(suggest("mail").required("summary").asText()).contains("one BullMQ queue");
        assertThat(suggest("bull").required("summary").asText()).contains("one Bull queue");
        assertThat(lab.plan()).doesNotExist();

        lab.plan(
                "job: q\nrules: [{from: 'bull:{mail}:<id>', to: 'm:{<id>}'}, {from: '{bull}:jobs:<id>', to: 'j:{<id>}'}]");
        assertThat(texts(finding(lab.attempt("plan").expectExit(3), "framework").required("accept")))
                .containsExactly("- framework: \"BullMQ bull:{mail}:\"", "- framework: \"Bull {bull}:jobs:\"");
    }

    @Test
    void eachQueueGetsATagAndRunsItsJobsUnderThePrefixThatTheDraftNames() throws Exception {
        queues(
                List.of("add", "bull", "{t}", "mail", 30),
                List.of("add", "bull", "{t}", "mail:urgent", 20),
                List.of("add", "bullmq", "{t}", "video", 40));

        assertThat(suggest("t").required("advice").toString())
                .contains("only a new prefix", "{t:mail} for {t}:mail:", "{t:mail:urgent} for {t}:mail:urgent:");
        lab.retag("migrate", "--writers-stopped");

        assertThat(lab.oracle().keys("{t}*")).isEmpty();
        queues(
                List.of("run", "bull", "{t:mail}", "mail", 30),
                List.of("run", "bull", "{t:mail:urgent}", "mail:urgent", 20),
                List.of("run", "bullmq", "{t:video}", "video", 40));
    }

    @Test
    void queuesThatAFlowConnectsShareATagAndTheirFlowsFinish() throws Exception {
        queues(List.of("add", "bullmq", "{t}", "render", 20, "frames"), List.of("add", "bullmq", "{t}", "mail", 20));

        suggest("t");
        assertThat(Stream.of("render", "frames", "mail").map(queue -> tagOf("{t}:" + queue + ":wait")))
                .containsExactly("t:frames", "t:frames", "t:mail");
        String draft = Files.readString(lab.plan());

        lab.plan("job: q\nrules: [{from: '{t}:<queue>:<rest*>', to: 'q:{<queue>}:<rest>'}]");
        assertThat(finding(lab.attempt("plan"), "framework")
                        .required("examples")
                        .toString())
                .contains("A BullMQ flow");

        lab.plan(draft);
        lab.retag("plan");
        lab.retag("migrate", "--writers-stopped");
        queues(
                List.of("run", "bullmq", "{t:frames}", "frames", 20),
                List.of("run", "bullmq", "{t:frames}", "render", 20));
    }

    @Test
    void redissonsCompanionsFollowTheirCacheEvenIfTheyAppearLater() throws IOException {
        Config config = new Config().setNettyThreads(2).setThreads(2).setCodec(StringCodec.INSTANCE);
        // Redisson's eviction task would write old names after five seconds, while the writers count as stopped.
        config.setMinCleanUpDelay(1800);
        config.useClusterServers().addNodeAddress(lab.url()).setMasterConnectionMinimumIdleSize(1);
        RedissonClient redisson = Redisson.create(config);
        lab.own(() -> redisson.shutdown(0, 1, TimeUnit.SECONDS));
        IntStream.range(0, 20)
                .forEach(n -> redisson.getMapCache("{t}:tokens:" + n).put("a", "1", 1, TimeUnit.HOURS));

        lab.plan("""
                job: t
                rules:
                  - {from: '{t}:tokens:<id>', to: '{t:<id>}'}
                  - {from: 'redisson__timeout__set:{t}:tokens:<id>', to: 'redisson__timeout__set:{t:<id>}'}
                """);
        assertThat(finding(lab.attempt("plan", "--traffic", "off"), "framework").toString())
                .contains("redisson__idle__set:");

        assertThat(suggest("t").required("advice").toString()).contains("Redisson", "retag proxy");
        lab.retag("run", "--traffic", "off");
        RMapCache<String, String> cache = redisson.getMapCache("{t}:tokens:7");
        cache.put("b", "2", 1, TimeUnit.HOURS, 1, TimeUnit.HOURS);
        cache.trySetMaxSize(5);
        lab.retag("migrate", "--writers-stopped");

        assertThat(lab.oracle().keys("*{t:tokens:7}*"))
                .map(Key::toString)
                .contains("redisson__idle__set:{t:tokens:7}", "{t:tokens:7}:redisson_options");
        assertThat(redisson.getMapCache("{t:tokens:7}").remainTimeToLive("b")).isPositive();
    }

    @Test
    void aLibraryThatCannotBeSplitStaysWhileTheApplicationsKeysBesideItMove() throws IOException {
        write("SADD {t}:queues default; RPUSH {t}:queue:default 1; HSET {t}:job:# a 1; HSET {t}:job:#:state a 1");
        write("RPUSH {t}:job:#:history x; SET {t}:order:#:head x");

        assertThat(suggest("t").required("advice").toString()).contains("Hangfire at {t}: stays");
        assertThat(lab.retag("plan", "--traffic", "off").number("keys")).isEqualTo(60);

        lab.plan("job: t\nrules: [{from: '{t}<rest*>', to: 'apart/<rest>'}]");
        assertThat(finding(lab.attempt("plan", "--traffic", "off"), "framework").toString())
                .contains("Hangfire");
    }

    @Test
    void springSessionOnlyLosesItsTagAndSpringDataKeepsItsIndexesTogether() throws IOException {
        write("HSET {s}:app:sessions:" + SESSION.substring(0, 34)
                + "# lastAccessedTime 1; SADD {s}:app:expirations:17000# x");
        write(
                "SADD {d}:person #; HSET {d}:person:# _class P; SADD {d}:person:#:idx {d}:person:city:Oslo; SADD {d}:person:city:Oslo #");

        assertThat(suggest("s").required("advice").toString())
                .contains("Spring Session needs only a new namespace, s:app,");
        assertThat(lab.retag("plan").number("keys")).isEqualTo(120);
        lab.plan("job: s\nrules: [{from: '{s}:app:sessions:<id>', to: 'app:{<id>}'}]");
        assertThat(lab.attempt("plan").expectExit(3).findings()).contains("framework");

        assertThat(suggest("d").required("advice").toString())
                .contains("Spring Data repository {d}:person needs retag proxy");
        assertThat(lab.retag("plan").number("keys")).isEqualTo(120);
        assertThat(Stream.of("{d}:person:17", "{d}:person:17:idx", "{d}:person:city:Oslo")
                        .map(this::tagOf))
                .containsExactly("d:17", "d:17", "d");
    }

    @Test
    void behindTheProxySpringSessionIsSplitOnlyAsIndependentKeys() throws IOException {
        write("HSET {s}:app:sessions:" + SESSION.substring(0, 34) + "# lastAccessedTime 1");
        suggest("s");
        lab.retag("init");
        Served.start(lab);
        String strict = Files.readString(lab.plan());
        assertThat(lab.attempt("plan").expectExit(3).findings()).contains("framework");

        Files.delete(lab.plan());
        JsonNode relaxed = lab.retag("analyze", "--suggest", lab.plan(), "--tag", "s", "--relax")
                .json();
        lab.plan(strict + "independent: " + relaxed.at("/suggestion/independent"));

        assertThat(lab.retag("plan").findings()).contains("needs-proxy").doesNotContain("framework");
    }

    /** Each command once for each of 60 two-digit ids. */
    private void write(String commands) {
        lab.db()
                .bulk(IntStream.range(10, 70)
                        .boxed()
                        .flatMap(id -> Stream.of(commands.split("; ")).map(command ->
                                (Object[]) command.replace("#", id.toString()).split(" "))));
    }

    private JsonNode suggest(String tag) throws IOException {
        Files.deleteIfExists(lab.plan());
        return lab.retag("analyze", "--suggest", lab.plan(), "--tag", tag, "--traffic", "off")
                .json()
                .required("suggestion");
    }

    private String tagOf(String oldName) {
        Key old = Key.of(oldName);
        return Objects.requireNonNullElse(PlanFile.read(lab.plan()).mapping().forward(old), old)
                .tag()
                .toString();
    }

    private void queues(List<?>... steps) throws Exception {
        String node = Tools.require("node").toString();
        Tools.nodeModules(QUEUES);
        succeed(
                node,
                "queues.js",
                String.valueOf(lab.db().primaries().get(0).port()),
                new ObjectMapper().writeValueAsString(steps));
    }

    private void succeed(String... command) throws IOException {
        Path output = lab.dir().resolve("node.log");
        Process process = new ProcessBuilder(command)
                .directory(QUEUES.toFile())
                .redirectErrorStream(true)
                .redirectOutput(output.toFile())
                .start();
        lab.own(process::destroyForcibly);
        Waits.until(command[0] + " to end", () -> !process.isAlive());
        assertThat(process.exitValue()).as(Files.readString(output)).isZero();
    }
}
