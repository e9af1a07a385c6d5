package dev.retag.it.analyze;

import static org.assertj.core.api.Assertions.assertThat;

import dev.retag.client.names.Key;
import dev.retag.it.lab.Db;
import dev.retag.it.lab.Lab;
import dev.retag.it.lab.Outcome;
import dev.retag.it.lab.Tools;
import dev.retag.it.lab.Waits;
import dev.retag.it.proxy.Served;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.redisson.Redisson;
import org.redisson.api.RedissonClient;
import org.redisson.client.codec.Codec;
import org.redisson.client.codec.StringCodec;
import org.redisson.codec.Kryo5Codec;
import org.redisson.config.Config;
import org.redisson.config.NameMapper;

/** Real libraries, idle while their keys are drafted for and moved, and at work again afterwards. */
class RealLibrariesIT {
    private static final Path SCRIPTS =
            Path.of("src/test/resources/dev/retag/it/analyze").toAbsolutePath();
    private static final String PYTHON = "/usr/bin/python3";

    @AutoClose
    final Lab lab = Lab.open();

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void everyKindOfRedissonObjectWorksBehindTheProxy(boolean nameMapper) throws Exception {
        useRedisson(lab.db().home("{t}").port(), nameMapper, 3);

        split("t");

        assertThat(lab.oracle().keys("*{t:2}*")).hasSizeGreaterThan(40);
        useRedisson(Served.start(lab).port(), nameMapper, 4);
    }

    @Test
    void redissonMultimapsAloneAreRecognisedAndNotParted() throws Exception {
        RedissonClient before = redisson(lab.db().home("{t}").port(), false);
        for (int n = 0; n < 300; n++) {
            before.getSetMultimap("{t}:tags:" + n % 3).put(n, "a");
            before.getListMultimap("{t}:index").put(n, "a");
        }

        split("t");

        RedissonClient after = redisson(Served.start(lab).port(), false);
        assertThat(after.getSetMultimap("{t}:tags:1").put(7, "b")).isTrue();
        assertThat(after.getListMultimap("{t}:index").put(7, "b")).isTrue();
        assertThat(after.getSetMultimap("{t}:tags:1").size()).isEqualTo(101);
    }

    /** After a restart of the node, only the default codec tells. With another codec, only the node's scripts do. */
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void anIdleRedissonWithOnlyPlainObjectsStillLocksAndCommitsAfterTheDraft(boolean restarted) throws Exception {
        usePlainObjects(lab.db().home("{t}").port(), restarted);
        assertThat(lab.oracle().keys("*redisson*"))
                .allMatch(key -> key.toString().contains("unlock_latch"));
        lab.faults().evict("redisson_*");
        if (restarted) {
            lab.db().home("{t}").call("SCRIPT", "FLUSH");
        } else {
            lab.plan("job: t\nrules: [{from: '{t}:order:<id>:<rest*>', to: '{t:<id>}:<rest>'}]");
            assertThat(lab.attempt("migrate", "--writers-stopped").expectExit(3).said())
                    .contains("Redisson locks");
            lab.retag("abort");
        }

        assertThat(split("t")).contains("Redisson");

        assertThat(lab.oracle().keys("{t}*")).isEmpty();
        usePlainObjects(Served.start(lab).port(), restarted);
    }

    private void usePlainObjects(int port, boolean defaultCodec) throws Exception {
        RedissonClient redisson = redisson(port, false, defaultCodec ? new Kryo5Codec() : StringCodec.INSTANCE);
        Map<String, RedissonObjects.Use> uses = RedissonObjects.of(redisson);
        for (int id = 0; id < 4; id++) {
            String order = "{t}:order:" + id;
            redisson.getBucket(order + ":state").set("paid");
            for (String kind : List.of("lock", "fair", "write", "map")) {
                uses.get(kind).on(order + ":" + kind);
            }
            uses.get("transaction").on(order);
        }
        redisson.shutdown(0, 1, TimeUnit.SECONDS);
    }

    @Test
    void celerysResultsAreSplitAndItsQueuesStay() throws Exception {
        if (!Files.exists(Path.of(PYTHON))
                || new ProcessBuilder(PYTHON, "-c", "import celery").start().waitFor() != 0) {
            throw Tools.missing("Celery is not installed for " + PYTHON);
        }
        String task = celery(lab.db().home("{celery}").port(), "60");

        assertThat(split("celery")).contains("Celery at {celery} stays");

        assertThat(lab.oracle().keys("*celery-task-meta-*").stream()
                        .map(Key::tag)
                        .distinct())
                .hasSize(60);
        celery(Served.start(lab).port(), "5", task);
    }

    @Test
    void sidekiqsHeartbeatStaysWithItsQueuesWhileTheKeysBesideThemMove() throws Exception {
        ProcessBuilder sidekiq = new ProcessBuilder(
                        Tools.require("sidekiq").toString(),
                        "-c",
                        "1",
                        "-r",
                        SCRIPTS.resolve("sidekiq_app.rb").toString())
                .redirectErrorStream(true)
                .redirectOutput(lab.dir().resolve("sidekiq.log").toFile());
        sidekiq.environment().put("PORT", "" + lab.db().home("{t}").port());
        Process process = sidekiq.start();
        lab.own(process::destroyForcibly);
        Waits.until(
                "a job and a heartbeat",
                () -> !process.isAlive() || lab.db().number("EXISTS", "{t}:done", "{t}:processes") == 2);
        assertThat(process.isAlive())
                .as(Files.readString(lab.dir().resolve("sidekiq.log")))
                .isTrue();
        process.destroyForcibly().waitFor();
        String heartbeat = "{t}:" + lab.db().texts("SMEMBERS", "{t}:processes").get(0);
        lab.db().call("PERSIST", heartbeat);
        lab.db().bulk(IntStream.range(0, 60).mapToObj(n -> Db.command("SET", "{t}:order:" + n + ":head", n)));

        assertThat(split("t")).contains("Sidekiq at {t}: stays");

        assertThat(lab.db().text("HGET", heartbeat, "info")).contains("concurrency");
        assertThat(lab.oracle().keys("{t:*")).hasSize(60);
    }

    @Test
    void eachLimiterOfABottleneckGroupGetsOneTagAndKeepsItsReservoir() throws Exception {
        assertThat(bottleneck(lab.db().home("{api}").port())).isEqualTo("9 9 9 9 9");
        lab.plan("job: b\nrules: [{from: 'b_{api}-<id>', to: 'b_{api-<id>}'}]");
        assertThat(lab.attempt("plan").expectExit(3).said()).contains("Bottleneck uses all the keys");

        split("api");

        assertThat(lab.oracle().keys("b_*").stream().map(Key::tag).distinct()).hasSize(5);
        assertThat(bottleneck(Served.start(lab).port())).isEqualTo("8 8 8 8 8");
    }

    private String bottleneck(int port) throws Exception {
        Path folder = Path.of("limiters").toAbsolutePath();
        String node = Tools.require("node").toString();
        Tools.nodeModules(folder);
        return lastLineOf(List.of(node, folder.resolve("limiters.js").toString(), "" + port));
    }

    /** Drafts a plan from names alone, and runs it. Returns the draft's advice. */
    private String split(String tag) throws IOException {
        Files.delete(lab.plan());
        Outcome analysis = lab.retag("analyze", "--suggest", lab.plan(), "--tag", tag, "--traffic", "off");
        lab.retag("migrate", "--writers-stopped", "--full-speed");
        return analysis.json().at("/suggestion/advice").toString();
    }

    private void useRedisson(int port, boolean nameMapper, int ofEachKind) throws Exception {
        RedissonClient redisson = redisson(port, nameMapper);
        for (Map.Entry<String, RedissonObjects.Use> kind :
                RedissonObjects.of(redisson).entrySet()) {
            for (int id = 0; id < ofEachKind; id++) {
                kind.getValue().on((nameMapper ? "" : "{t}:") + kind.getKey() + ":" + id);
            }
        }
        redisson.shutdown(0, 1, TimeUnit.SECONDS);
    }

    private RedissonClient redisson(int port, boolean nameMapper) {
        return redisson(port, nameMapper, StringCodec.INSTANCE);
    }

    private RedissonClient redisson(int port, boolean nameMapper, Codec codec) {
        Config config = new Config().setNettyThreads(2).setThreads(2).setCodec(codec);
        config.useSingleServer()
                .setAddress("redis://127.0.0.1:" + port)
                .setConnectionMinimumIdleSize(1)
                .setTimeout(60_000);
        if (nameMapper) {
            config.setNameMapper(new NameMapper() {
                @Override
                public String map(String name) {
                    return "{t}:" + name;
                }

                @Override
                public String unmap(String name) {
                    return name.substring("{t}:".length());
                }
            });
        }
        RedissonClient redisson = Redisson.create(config);
        lab.own(() -> redisson.shutdown(0, 1, TimeUnit.SECONDS));
        return redisson;
    }

    /** Returns the id of its first task. */
    private String celery(int port, String... arguments) throws IOException {
        List<String> command =
                new ArrayList<>(List.of(PYTHON, SCRIPTS.resolve("celery_app.py").toString(), "" + port));
        command.addAll(List.of(arguments));
        return lastLineOf(command);
    }

    private String lastLineOf(List<String> command) throws IOException {
        Path log = lab.dir().resolve("application.log");
        Process process = new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        lab.own(process::destroyForcibly);
        Waits.until("the application to end", () -> !process.isAlive());
        assertThat(process.exitValue()).as(Files.readString(log)).isZero();
        List<String> lines = Files.readAllLines(log);
        return lines.get(lines.size() - 1);
    }
}
