package dev.retag.it.proxy;

import static org.assertj.core.api.Assertions.assertThat;

import dev.retag.it.lab.Lab;
import dev.retag.it.lab.Spawned;
import dev.retag.it.lab.Tools;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Real software, unchanged and side by side, through a cutover, a rollback, a cutover and the cleanup. */
class ApplicationsIT {
    private static final Path QUEUES = Path.of("queues").toAbsolutePath();
    private static final Path SCRIPTS = Path.of("src/test/resources/dev/retag/it/proxy");
    private static final String PYTHON = "/usr/bin/python3";

    private static final String PLAN = """
            job: tenant-42
            rules:
              - {from: "{bull}:<queue>:<rest*>", to: "bull:{<queue>}:<rest>"}
              - {from: "{tenant:42}:order:<id>:<rest*>", to: "{tenant:42:order:<id>}:<rest>"}
              - {from: "{tenant:42}:cache:<rest*>", to: "cache:<rest>"}
              - {from: "{tenant:42}:person<rest*>", to: "{person}<rest>"}
              - {from: "{tenant:42}:session:sessions:expires:<id>", to: "{session:<id>}:expires"}
              - {from: "{tenant:42}:session:sessions:<id>", to: "{session:<id>}:attributes"}
              - {from: "{tenant:42}:django:<version>:<name>", to: "django:<version>:<name>"}
              - {from: "{tenant:42}:laravel:<name>", to: "laravel:<name>"}
              - {from: "{tenant:42}:r:<name>", to: "{r:<name>}"}
              - {from: "{tenant:42}:r:<name>:<rest*>", to: "{r:<name>}:<rest>"}
              - {from: "<kind>:{tenant:42}:r:<name>", to: "<kind>:{r:<name>}"}
              - {from: "<kind>:{tenant:42}:r:<name>:<rest*>", to: "<kind>:{r:<name>}:<rest>"}
            independent:
              - "{tenant:42}:session:sessions:<rest*>"
              - "{tenant:42}:django:<rest*>"
              - "{tenant:42}:laravel:<name>"
            """;

    @AutoClose
    final Lab lab = Lab.open();

    @Test
    void noneOfThemNoticesTheSplit() throws Exception {
        lab.plan(PLAN);
        lab.retag("init");
        int port = Served.start(lab).port();
        int other = Served.start(lab).port();
        List<Application> applications = List.of(
                Application.asProcess(lab, "redis-py", python("redis", "redis_py.py", port)),
                Application.asProcess(lab, "Django", python("django_redis", "django_cache.py", other)),
                Application.asProcess(lab, "Laravel", laravel(port)),
                Application.asProcess(lab, "BullMQ", bullMq(port)),
                Application.asProcess(lab, "Spring Boot", spring(other)),
                Application.inThisJvm(lab, "Redisson", () -> JavaClients.redisson(other)),
                Application.inThisJvm(lab, "Jedis", () -> JavaClients.jedis(port)),
                Application.inThisJvm(lab, "Lettuce", () -> JavaClients.lettuce(other)));
        Application.awaitRound(applications);

        lab.retag("run", "--full-speed");
        for (String verb : List.of("cutover", "rollback", "cutover")) {
            lab.retag(verb, "--min-clients", 2, "--max-hold", "15s", "--full-speed");
            Application.awaitRound(applications);
        }
        lab.retag("cleanup", "--full-speed");
        Application.awaitRound(applications);
        applications.forEach(Application::stop);

        assertThat(lab.oracle().keys("*"))
                .map(key -> String.valueOf(key.tag()))
                .contains("mail", "video", "person", "r:cache", "r:limiter", "tenant:42:order:py")
                .doesNotContain("bull");
        assertThat(lab.oracle().keys("{session:*")).hasSizeGreaterThan(1);
        assertThat(lab.oracle().keys("{tenant:42}*"))
                .allMatch(key -> key.toString().matches(".*:session:(index|expirations):.*"));
    }

    private static ProcessBuilder python(String module, String script, int port) throws Exception {
        boolean installed = Files.exists(Path.of(PYTHON))
                && new ProcessBuilder(PYTHON, "-c", "import " + module).start().waitFor() == 0;
        if (!installed) {
            throw Tools.missing(module + " is not installed for " + PYTHON);
        }
        return new ProcessBuilder(PYTHON, SCRIPTS.resolve(script).toString(), "" + port);
    }

    private static ProcessBuilder laravel(int port) {
        if (!Files.exists(Path.of("/usr/share/php/Illuminate/Cache"))) {
            throw Tools.missing("Debian's php-illuminate-cache is not installed");
        }
        return new ProcessBuilder(
                Tools.require("php").toString(),
                SCRIPTS.resolve("laravel_cache.php").toString(),
                "" + port);
    }

    private static ProcessBuilder bullMq(int port) throws Exception {
        ProcessBuilder node = new ProcessBuilder(
                Tools.require("node").toString(), SCRIPTS.resolve("bullmq.js").toString(), "" + port);
        node.environment().put("NODE_PATH", Tools.nodeModules(QUEUES).toString());
        return node;
    }

    private static ProcessBuilder spring(int port) {
        List<String> command = new ArrayList<>(Spawned.java());
        command.add(Path.of("target/dependency/lettuce-for-spring.jar")
                + File.pathSeparator
                + command.remove(command.size() - 1));
        command.addAll(List.of(SpringShop.class.getName(), "" + port));
        return new ProcessBuilder(command);
    }
}
