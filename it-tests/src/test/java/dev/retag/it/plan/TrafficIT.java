package dev.retag.it.plan;

import static dev.retag.it.lab.Db.command;
import static dev.retag.it.lab.Orders.oldName;
import static dev.retag.it.plan.Reports.finding;
import static dev.retag.it.plan.Reports.texts;
import static org.assertj.core.api.Assertions.assertThat;

import dev.retag.it.lab.Lab;
import dev.retag.it.lab.LabNode;
import dev.retag.it.lab.Orders;
import dev.retag.it.lab.Outcome;
import dev.retag.it.lab.Run;
import dev.retag.it.lab.Waits;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** What retag sees of an application without being asked, and what it remembers. */
@Execution(ExecutionMode.CONCURRENT)
class TrafficIT {
    private static final String REVENUE = "MULTI; HSET {tenant:42}:order:1:head paid 1; INCR {tenant:42}:revenue; EXEC";
    private static final String TWO_ORDERS = "MGET {tenant:42}:order:1:note {tenant:42}:order:2:note";

    @AutoClose
    final Lab lab = Lab.open();

    @BeforeEach
    void seed() {
        lab.seed(10);
    }

    @Test
    @Tag("every-server")
    void shardChannelsBuiltNamesAndPatternsAreFindings() {
        List<Object[]> traffic = new ArrayList<>(List.of(
                command("EVAL", "return redis.call('INCR', ARGV[1] .. 'views')", 1, oldName(1, "head"), oldName(1, "")),
                command("KEYS", oldName(1, "*")),
                command("SCAN", 0, "MATCH", "{tenant:42}:cache:*")));
        if (Lab.isAtLeast(7, 0)) {
            traffic.addAll(List.of(
                    command("MULTI"),
                    command("LLEN", oldName(1, "items")),
                    command("SPUBLISH", "{tenant:42}:news", 1),
                    command("EXEC")));
        }

        Outcome plan = during(traffic, "plan", "--traffic", "700ms").expectExit(3);

        assertThat(texts(finding(plan, "built-name").required("examples")))
                .singleElement()
                .asString()
                .endsWith("(INCR) builds {tenant:42}:order:1:views");
        assertThat(texts(finding(plan, "key-pattern").required("accept")))
                .containsExactly("- key-pattern: \"KEYS {tenant:42}:order:<id>:*\"");
        assertThat(plan.findings().contains("cross-slot")).isEqualTo(Lab.isAtLeast(7, 0));
    }

    @Test
    void unaskedTrafficStopsARunAndEveryLaterCommandUntilTheJobIsForgotten() {
        lab.env().remove("RETAG_TRAFFIC");
        List<Object[]> many = Collections.nCopies(2000, command("MGET", oldName(1, "note"), oldName(2, "note")));

        assertThat(during(many, "run").expectExit(3).findings()).containsExactly("cross-slot");
        assertThat(lab.copies()).isZero();
        lab.attempt("migrate", "--writers-stopped", "--traffic", "off").expectExit(3);

        lab.retag("forget");
        lab.retag("migrate", "--writers-stopped", "--traffic", "off");
    }

    @Test
    void whatIsSeenWhileARunnerFollowsStopsTheCutoverUnlessItsOwnPlanAcceptsIt() throws IOException {
        lab.follow();
        lab.attempt("plan", "--monitor-log", log(REVENUE)).expectExit(3);
        lab.db().call("SET", "{tenant:42}:late", 1);

        Outcome refused = lab.attempt("cutover", "--writers-stopped").expectExit(3);
        lab.plan(Orders.PLAN + "accept:\n  "
                + finding(refused, "cross-slot").required("accept").get(0).asText());

        assertThat(texts(finding(lab.retag("cutover", "--writers-stopped"), "unmatched")
                        .required("examples")))
                .containsExactly("{tenant:42}:late");
    }

    @Test
    void aCompanionThatAppearsDuringTheJobAndWouldStayBehindStopsTheCutover() {
        lab.retag("run");
        lab.db().call("ZADD", "redisson__idle__set:" + oldName(1, "head"), 1, "a");

        assertThat(lab.attempt("cutover", "--writers-stopped").expectExit(3).findings())
                .contains("framework", "unmatched");
    }

    @Test
    void aRunThatFindsAStoredNameExitsThreeAndSuggestsNoCutover() {
        lab.db().call("SADD", "{tenant:42}:open", oldName(1, "head"));

        assertThat(lab.cli("run", lab.plan(), "--url", lab.url()).expectExit(3).said())
                .contains("stored-reference")
                .doesNotContain("Next:");
    }

    @Test
    void aNodeThatDropsMonitorIsJudgedByWhatWasSeenAndNotWatchedAgain() {
        LabNode node = lab.newDb().home(Orders.TAG);
        Run plan = lab.start("plan", "--traffic", "10m");
        Waits.until("MONITOR", () -> node.text("CLIENT", "LIST").contains("cmd=monitor"));

        node.pipeline(Collections.nCopies(5000, command("SUNION", oldName(1, "a"), oldName(2, "a"))));
        Waits.until(
                "the lines to be sent",
                () -> node.text("CLIENT", "LIST")
                        .lines()
                        .anyMatch(client -> client.contains("cmd=monitor") && client.contains("obl=0 oll=0")));
        node.call("CLIENT", "KILL", "TYPE", "pubsub");

        assertThat(plan.await().expectExit(3).out()).contains("cross-slot", "cut short");
        assertThat(lab.calls("monitor")).isOne();
    }

    @Test
    void anIdleNodeIsNotWatched() {
        lab.env().remove("RETAG_TRAFFIC");
        lab.retag("plan");

        assertThat(lab.calls("monitor")).isZero();
    }

    @Test
    void aPastedLineAcceptsOneCaseAndNoOther() throws IOException {
        Outcome first = lab.attempt("plan", "--monitor-log", log(REVENUE + "; " + TWO_ORDERS))
                .expectExit(3);
        List<String> lines = texts(finding(first, "cross-slot").required("accept"));
        assertThat(lines).hasSize(2);

        lab.plan(Orders.PLAN + "accept:\n  " + lines.get(0) + "\n");
        assertThat(texts(
                        finding(lab.attempt("plan").expectExit(3), "cross-slot").required("accept")))
                .containsExactly(lines.get(1));

        lab.plan(Orders.PLAN + "accept:\n  " + String.join("\n  ", lines) + "\n");
        lab.retag("plan", "--monitor-log", log(TWO_ORDERS.replace(":1:", ":8:") + " {tenant:42}:order:9:note"));
    }

    @Test
    void whatIsRememberedIsJudgedByTodaysRulesUntilItIsForgotten() throws IOException {
        lab.attempt("plan", "--monitor-log", log(TWO_ORDERS)).expectExit(3);

        lab.plan(Orders.PLAN + "keep: ['{tenant:42}:order:<id>:note']\n");
        lab.retag("plan", "--traffic", "off");
        lab.plan(Orders.PLAN);
        assertThat(lab.attempt("plan", "--traffic", "off").expectExit(3).said()).contains("last seen");

        assertThat(lab.retag("plan", "--forget-traffic").findings()).isEmpty();
    }

    @Test
    void casesPastTheLimitStillStopTheJob() throws IOException {
        String many = IntStream.range(0, 1100)
                .mapToObj(n -> "SUNION {tenant:42}:order:1:note {tenant:42}:"
                        + Integer.toString(n)
                                .chars()
                                .mapToObj(c -> Character.toString(c - '0' + 'k'))
                                .collect(Collectors.joining()))
                .collect(Collectors.joining("; "));
        lab.attempt("plan", "--monitor-log", log(many)).expectExit(3);

        assertThat(lab.db().texts("HKEYS", "retag:{tenant-42}:findings"))
                .hasSizeLessThan(1010)
                .contains("more cross-slot");
        assertThat(finding(lab.attempt("plan", "--traffic", "off"), "cross-slot")
                        .required("count")
                        .asInt())
                .isEqualTo(1001);
    }

    @Test
    void aUserWhoMayNeitherMonitorNorWriteIsToldWhatWasLeftOut() throws IOException {
        lab.env().remove("RETAG_TRAFFIC");
        lab.logInAs("reader", "secret", "~* &* +@all -monitor -@write");
        lab.plan(Orders.PLAN + "accept: [missing-right]\n");

        Outcome blind = during(List.<Object[]>of(command("GET", oldName(1, "note"))), "plan")
                .expectExit(0);
        assertThat(blind.json().required("unchecked").toString()).contains("MONITOR", "not checked");
        assertThat(texts(finding(blind, "unchecked").required("accept"))).containsExactly("- unchecked: \"traffic\"");
        assertThat(lab.attempt("plan", "--monitor-log", log(REVENUE))
                        .expectExit(3)
                        .said())
                .contains("not remembered");
    }

    @Test
    @Tag("every-server")
    void aSubscriberToKeyEventsIsAFindingOnlyWhileEventsAreOn() throws IOException {
        subscribe("CLIENT SETNAME retag-proxy:tenant-42:proxy-1", "SUBSCRIBE __keyevent@0__:expired");
        lab.configure("notify-keyspace-events", "Egx");
        lab.retag("plan", "--traffic", "off");

        lab.configure("notify-keyspace-events", "");
        subscribe("PING", "SUBSCRIBE __keyevent@0__:expired");
        subscribe("PING", "PSUBSCRIBE __keyspace@0__:*");
        lab.retag("plan", "--traffic", "off");

        lab.configure("notify-keyspace-events", "Egx");
        assertThat(texts(finding(lab.attempt("plan", "--traffic", "off").expectExit(3), "notifications")
                        .required("examples")))
                .containsExactly("SUBSCRIBE: __keyevent@0__:expired", "PSUBSCRIBE: (any pattern)");
    }

    @Test
    void thePageShowsShapesUnlessAskedForNames() throws IOException {
        lab.db().call("SET", oldName("ann@example.org", "note"), "x".repeat(600_000));
        lab.db().call("SET", "{tenant:42}:session:Zx9-qT4_mN7bV2cK8sLd", "x");
        Path page = lab.dir().resolve("page.html");

        for (String verb : List.of("analyze", "plan")) {
            lab.retag(verb, "--html", page);
            assertThat(page)
                    .content()
                    .contains("{tenant:42}:session:&lt;id&gt;")
                    .doesNotContain("example.org", "qT4_mN7");
            lab.retag(verb, "--html", page, "--html-names");
            assertThat(page).content().contains("ann@example.org");
        }
    }

    private void subscribe(String greeting, String subscription) throws IOException {
        Socket socket = lab.own(new Socket(
                InetAddress.getLoopbackAddress(), lab.db().home(Orders.TAG).port()));
        socket.getOutputStream().write((greeting + "\r\n" + subscription + "\r\n").getBytes(StandardCharsets.UTF_8));
        BufferedReader replies =
                new BufferedReader(new InputStreamReader(socket.getInputStream(), StandardCharsets.UTF_8));
        assertThat(replies.lines().filter(":1"::equals).findFirst()).isPresent();
    }

    private Outcome during(List<Object[]> traffic, String verb, Object... flags) {
        LabNode node = lab.newDb().home(Orders.TAG);
        Run run = lab.start(verb, flags);
        while (run.isRunning()) {
            node.pipeline(traffic);
            Waits.pause(5);
        }
        return run.await();
    }

    private Path log(String commands) throws IOException {
        return Files.write(
                lab.dir().resolve("monitor.log"),
                Stream.of(commands.split("; "))
                        .map(command -> "1.000000 [0 10.0.0.1:1] \"" + command.replace(" ", "\" \"") + "\"")
                        .toList());
    }
}
