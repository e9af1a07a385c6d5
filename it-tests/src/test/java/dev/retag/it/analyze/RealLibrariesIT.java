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
import org.redisson.client.codec.StringCodec;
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
        Config config = new Config().setNettyThreads(2).setThreads(2).setCodec(StringCodec.INSTANCE);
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
        Path log = lab.dir().resolve("celery.log");
        List<String> command =
                new ArrayList<>(List.of(PYTHON, SCRIPTS.resolve("celery_app.py").toString(), "" + port));
        command.addAll(List.of(arguments));
        Process process = new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        lab.own(process::destroyForcibly);
        Waits.until("Celery to end", () -> !process.isAlive());
        assertThat(process.exitValue()).as(Files.readString(log)).isZero();
        List<String> lines = Files.readAllLines(log);
        return lines.get(lines.size() - 1);
    }
}
