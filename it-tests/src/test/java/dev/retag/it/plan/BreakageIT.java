package dev.retag.it.plan;

import static dev.retag.it.lab.Db.command;
import static dev.retag.it.lab.Orders.oldName;
import static dev.retag.it.plan.Reports.items;
import static dev.retag.it.plan.Reports.texts;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.retag.client.names.Key;
import dev.retag.it.lab.Lab;
import dev.retag.it.lab.LabNode;
import dev.retag.it.lab.Orders;
import dev.retag.it.lab.Outcome;
import dev.retag.it.lab.Run;
import dev.retag.it.lab.Waits;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class BreakageIT {
    private static final Key CONFIG = Key.of("{tenant:42}:config");

    @AutoClose
    final Lab lab = Lab.open();

    @BeforeEach
    void seed() {
        lab.seed(10);
    }

    @Test
    @Tag("every-server")
    void liveTrafficIsSortedIntoWhatBreaksAndWhatStaysSafeWithoutItsValues() {
        Outcome plan = observe(List.of(
                command("MULTI"),
                command("HSET", oldName(1, "head"), "card", "secret-1"),
                command("LLEN", oldName(1, "items")),
                command("EXEC"),
                command("MULTI"),
                command("HGET", oldName(1, "head"), "id"),
                command("SET", CONFIG, "secret-2"),
                command("EXEC"),
                command("MGET", oldName(1, "note"), oldName(2, "note")),
                command("EVAL", "return redis.call('EXISTS', ARGV[1]) -- secret-3", 1, oldName(3, "head"), CONFIG)));

        plan.expectExit(3);
        assertThat(plan.findings()).contains("cross-slot");
        assertThat(commands(plan, "safe")).containsExactly("MULTI HSET LLEN");
        assertThat(commands(plan, "unsafe"))
                .map(command -> command.replaceAll("EVALSHA \\p{XDigit}{8}", "EVALSHA"))
                .containsExactlyInAnyOrder("MULTI HGET SET", "MGET", "EVALSHA");
        assertThat(plan.said()).doesNotContain("secret");
    }

    @Test
    void aRunningJobsOwnTrafficBreaksNothing() {
        lab.follow();

        Outcome plan = observe(List.of(
                command("RPUSH", oldName(1, "items"), "x"),
                command("RPUSH", oldName(2, "items"), "x"),
                command("DEL", oldName(3, "items"), oldName(3, "bids")),
                command("RPUSH", oldName(3, "items"), "x")));

        assertThat(commands(plan.expectExit(0), "safe")).containsExactly("DEL");
    }

    @Test
    @Tag("every-server")
    void keysAreFoundWhereverACommandPutsThem() throws IOException {
        List<String> commands = List.of(
                "mset A X B X",
                "BLPOP A B 0",
                "ZUNIONSTORE A 1 B WEIGHTS 2",
                "ZINTER 2 A B",
                "XREADGROUP GROUP streams X COUNT 1 STREAMS A B > >",
                "SORT A LIMIT 0 1 STORE B",
                "GEORADIUS A 0 0 1 km STORE B",
                "BITOP AND A B",
                "SMOVE A B X",
                "EVALSHA 0123456789 2 A B X");
        Path log = log(Stream.concat(commands.stream(), Stream.of("SET A X", "PUBLISH A B", "OBJECT ENCODING A")));

        Outcome plan = lab.attempt("plan", "--monitor-log", log).expectExit(3);

        assertThat(items(plan.json().at("/traffic/unsafe")))
                .hasSameSizeAs(commands)
                .allSatisfy(group -> assertThat(texts(group.required("example")))
                        .containsExactly(
                                oldName(1, "a").toString(), oldName(2, "b").toString()));
        assertThat(plan.json().at("/traffic/commands").asLong()).isEqualTo(commands.size() + 2);
    }

    @Test
    void breakageThatThePlanAcceptsIsListedButDoesNotRefuse() throws IOException {
        lab.plan(Orders.PLAN + "accept: [cross-slot]\n");

        Outcome plan = lab.retag("plan", "--monitor-log", log(Stream.of("SORT A BY {tenant:42}:order:*:head->id")));

        assertThat(commands(plan, "unsafe")).containsExactly("SORT");
    }

    @Test
    void aUserWhoMayNotMonitorIsToldOfTheSavedLog() {
        lab.logInAs("limited", "secret", "~* &* +@all -monitor");

        assertThat(lab.attempt("plan", "--traffic", "1s").expectExit(1).said()).contains("MONITOR", "--monitor-log");
    }

    private Outcome observe(List<Object[]> traffic) {
        LabNode node = lab.newDb().home(Orders.TAG);
        Run plan = lab.start("plan", "--traffic", "1500ms");
        Waits.until("the dry run to end", () -> {
            node.pipeline(traffic);
            return !plan.isRunning();
        });
        return plan.await();
    }

    /** A and B stand for keys of two orders, and X for a value that looks like the key of a third. */
    private Path log(Stream<String> commands) throws IOException {
        String lines = commands.map(
                        command -> command.replaceAll("\\bA\\b", oldName(1, "a").toString())
                                .replaceAll("\\bB\\b", oldName(2, "b").toString())
                                .replaceAll("\\bX\\b", oldName(3, "x").toString())
                                .replace(" ", "\" \""))
                .collect(
                        Collectors.joining("\"\n1.000000 [0 10.0.0.1:1] \"", "OK\n1.000000 [0 10.0.0.1:1] \"", "\"\n"));
        return Files.writeString(lab.dir().resolve("monitor.log"), lines);
    }

    private static List<String> commands(Outcome plan, String verdict) {
        JsonNode groups = plan.json().required("traffic").required(verdict);
        return groups.findValuesAsText("command");
    }
}
