package dev.retag.it.proxy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.retag.engine.Progress;
import dev.retag.engine.state.GateStore;
import dev.retag.engine.state.JobLock;
import dev.retag.engine.state.JobStore;
import dev.retag.engine.state.Runner;
import dev.retag.it.lab.Lab;
import dev.retag.it.lab.LabNode;
import dev.retag.it.lab.Orders;
import dev.retag.it.lab.Run;
import dev.retag.it.lab.Spawned;
import dev.retag.it.lab.Waits;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** Whole jobs, with the real commands, behind proxies. */
@Execution(ExecutionMode.CONCURRENT)
class JobIT {
    private static final String A = "{tenant:42}:order:1:a";

    @AutoClose
    final Lab lab = Lab.open();

    @Test
    @Tag("every-server")
    void aProxyThatIsFrozenPastItsLeaseCannotWriteAnOldName() {
        lab.seed(20);
        lab.retag("init", "--client-lease", "2s");
        lab.retag("run", "--full-speed");
        Served live = Served.start(lab);
        Spawned process = lab.spawn("proxy", Served.withPort());
        Served frozen = Served.of(lab, process);
        Wire pusher = frozen.connect();
        assertThat(pusher.call("SET", A, "before")).isEqualTo("OK");
        // It writes to an old name as soon as its list gets an element, with no more help from the proxy.
        Wire mover = frozen.connect().send("BLMOVE", A + "-from", A + "-to", "LEFT", "LEFT", 0);
        Waits.until("the command to block", () -> lab.total("clients", "blocked_clients") == 1);

        process.freeze();
        assertThat(lab.retag("cutover", "--max-hold", "20s").said())
                .contains("Closing the connections of " + frozen.id());
        assertThat(lab.db().home(A).text("CLIENT", "LIST")).doesNotContain(frozen.id());
        pusher.send("APPEND", A, ", after");
        process.thaw();

        assertThat(mover.next()).contains("may or may not have");
        // The proxy may take up the command before it notices that its connection was killed. Then it went nowhere.
        String appended = pusher.next();
        if (appended.contains("was lost")) {
            appended = pusher.call("APPEND", A, ", after");
        }
        assertThat(appended).isEqualTo("13");
        assertThat(live.connect().call("GET", A)).isEqualTo("before, after");
        assertThat(lab.db().text("GET", A)).isEqualTo("before");
        process.terminate().expectExit(0);
        assertThat(lab.db().texts("HKEYS", Orders.CLIENTS)).containsExactly(live.id());
    }

    @Test
    void aRunnerThatHasLostTheLockCannotDropAProxyThatItsSuccessorsFenceHasSpared() {
        lab.seed(1);
        lab.retag("init");
        lab.db().call("HSET", Orders.CLIENTS, "proxy-silent", "7@1 -");
        JobStore store = new JobStore(lab.connect(), Orders.JOB);
        Runner.Description self = new Runner.Description("test", "run", false, false, new Progress().snapshot());
        JobLock lost = JobLock.acquire(store, Runner.MAIN, () -> self, state -> {});
        lost.close();

        assertThatThrownBy(() -> new GateStore(store).drop(lost, "proxy-silent", "7@1 -"))
                .hasMessageContaining("taken over");

        assertThat(store.clients()).containsOnlyKeys("proxy-silent");
    }

    @Test
    void aCutoverNamesWhoBypassesTheProxyAndStopsAtNamesThatLeaveTheirHoldersSlot() {
        lab.seed(5);
        lab.db().call("SADD", Orders.oldName(1, "index"), A);
        lab.retag("init");
        assertThat(lab.attempt("run", "--full-speed").expectExit(3).findings()).contains("stored-reference");
        Served proxy = Served.start(lab);
        Wire wire = proxy.connect();
        lab.retag("run", "--full-speed");

        wire.call("SADD", Orders.oldName(2, "index"), A);
        assertThat(lab.attempt("cutover", "--full-speed").expectExit(3).findings())
                .contains("stored-reference");
        wire.call("DEL", Orders.oldName(2, "index"));

        Run cutover = lab.start("cutover", "--full-speed");
        while (cutover.isRunning()) {
            lab.db().home(A).call("EVAL", "return redis.call('GET', ARGV[1])", 1, "{tenant:42}:kept", A);
            wire.call("INCR", A);
            Waits.pause(10);
        }
        assertThat(cutover.await().expectExit(3).err())
                .containsPattern("bypass: 127.0.0.1:\\d+ sent GET \\{tenant:42}:order:<id>:");

        assertThat(lab.retag("migrate", "--full-speed", "--max-hold", "20s").said())
                .contains("only behind retag proxy");
        ((Run) proxy.command()).stop().expectExit(0);
        assertThat(lab.retag("forget").said()).contains("only behind retag proxy");
    }

    @Test
    void aBypassCheckThatIsDeniedStopsTheCutoverAndOneThatIsResetIsMadeAgain() {
        lab.seed(5);
        lab.retag("init");
        Served.start(lab);
        lab.retag("run", "--full-speed");

        for (String denied : List.of("-monitor", "-client")) {
            lab.logInAs("retag", "pw", "~* &* +@all " + denied);
            assertThat(lab.attempt("cutover", "--full-speed").expectExit(3).findings())
                    .contains("unchecked");
        }

        lab.logInAs("retag", "pw", "~* &* +@all");
        LabNode node = lab.db().home(A);
        Run cutover = lab.start("cutover", "--full-speed", "--max-hold", "20s");
        Waits.until(
                "the bypass check",
                () -> !cutover.isRunning()
                        || node.text("CLIENT", "LIST")
                                .lines()
                                .filter(client -> client.contains("cmd=monitor"))
                                .anyMatch(client ->
                                        node.number("CLIENT", "KILL", "ID", client.split("[= ]", -1)[1]) == 1));
        cutover.await().expectExit(0);
    }

    @Test
    @Tag("every-server")
    void aProxysShortLivedConnectionsAreNoBypass() {
        lab.seed(5);
        lab.retag("init");
        Served proxy = Served.start(lab);
        lab.retag("run", "--full-speed");

        Run cutover = lab.start("cutover", "--full-speed", "--max-hold", "20s");
        while (cutover.isRunning()) {
            // Each watcher gets a connection to the node, which closes with it.
            try (Wire watcher = new Wire(proxy.port())) {
                assertThat(watcher.last("WATCH " + A, "GET " + A)).isEqualTo("nil");
            }
        }

        assertThat(cutover.await().expectExit(0).findings()).doesNotContain("bypass");
    }

    @Test
    void switchedKeysAreServedFromTheTargetClusterAndThenForGood() {
        Lab target = lab.own(Lab.open());
        String[] both = {"--target-url", target.url()};
        lab.seed(20);
        lab.retag("init", (Object[]) both);
        assertThat(lab.attempt("proxy", "--listen", 0).expectExit(3).said()).contains("--target-url");
        assertThat(lab.attempt("proxy", "--listen", 0, "--switched")
                        .expectExit(3)
                        .said())
                .contains("Leave out --switched");
        Served proxy = Served.start(lab, (Object[]) both);
        Wire listener = proxy.connect();
        listener.call("SUBSCRIBE", "news");
        Counters counters = lab.own(new Counters(proxy, Served.start(lab, (Object[]) both)));

        lab.retag("migrate", both[0], both[1], "--waves", 2, "--max-hold", "20s", "--full-speed");
        counters.stopAndExpect(target.db(), Orders::renamed);
        assertThat(counters.errors()).isZero();
        assertThat(lab.oracle().keys("*")).isEmpty();
        Wire wire = proxy.connect();
        assertThat(wire.last("SET {tenant:42}:kept 1", "KEYS *[0:][:k][he][ep][at]*"))
                .contains("{tenant:42}:kept", "{tenant:42}:order:10:head");
        assertThat(wire.call("LLEN", Orders.newName(3, "items"))).isEqualTo("3");
        wire.call("EVAL", "redis.call('PUBLISH', 'news', 'from the target')", 1, A);
        assertThat(listener.next()).isEqualTo("[message, news, from the target]");

        Wire forGood = Served.start(lab, "--switched", both[0], both[1]).connect();
        assertThat(forGood.call("LLEN", Orders.oldName(3, "items"))).isEqualTo("3");
        lab.retag("rollback", "--full-speed", "--max-hold", "20s");
        assertThat(forGood.call("RPUSH", Orders.oldName(3, "items"), "back")).isEqualTo("4");
        assertThat(lab.db().number("LLEN", Orders.oldName(3, "items"))).isEqualTo(4);
    }

    @Test
    void itHasMetricsAndIsReadyOnlyWhileItHoldsItsLease() throws Exception {
        BareGate gate = new BareGate(lab);
        Served proxy = Served.start(lab, "--metrics-listen", 0);
        String url = proxy.command().said().replaceAll("(?s).*(http://\\S+)/metrics.*", "$1");
        gate.cutOver();
        proxy.connect().last("SET " + A + " 1", "MONITOR");
        assertThat(get(url + "/ready").statusCode()).isEqualTo(200);
        String metrics = get(url + "/metrics").body();
        assertThat(metrics)
                .containsPattern("renamed_total\\S+ 1.0")
                .containsPattern("errors_total\\S+ 1.0")
                .containsPattern("proxy_epoch\\S+ 2.0");
        assertThat(metricNames(metrics))
                .isEqualTo(metricNames(Files.readString(Path.of("..", "docs", "operating.md"))));
        lab.db().call("DEL", Orders.GATE);
        Waits.until("the probe to fail", () -> get(url + "/ready").statusCode() == 503);
    }

    private static Set<String> metricNames(String text) {
        return Pattern.compile("retag_proxy_\\w+")
                .matcher(text)
                .results()
                .map(found -> found.group().replaceFirst("_(bucket|count|sum)$", ""))
                .collect(Collectors.toSet());
    }

    private static HttpResponse<String> get(String url) throws Exception {
        return HttpClient.newHttpClient()
                .send(HttpRequest.newBuilder(URI.create(url)).build(), HttpResponse.BodyHandlers.ofString());
    }
}
