package dev.retag.it.proxy;

import static org.assertj.core.api.Assertions.assertThat;

import dev.retag.client.names.Key;
import dev.retag.client.names.SlotSet;
import dev.retag.it.lab.Db;
import dev.retag.it.lab.Lab;
import dev.retag.it.lab.LabNode;
import dev.retag.it.lab.Orders;
import dev.retag.it.lab.Waits;
import dev.retag.proxy.resp.Reply;
import dev.retag.redis.Glob;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What a switch means for each kind of command. */
@Tag("every-server")
class CommandsIT {
    private static final String A = "{tenant:42}:order:1:a";
    private static final String B = "{tenant:42}:order:2:b";

    @AutoClose
    final Lab lab = Lab.open();

    final BareGate gate = new BareGate(lab);
    final Served proxy = Served.start(lab);
    final Wire wire = proxy.connect();

    private void awaitBlocked(int clients) {
        Waits.until("blocked commands", () -> lab.total("clients", "blocked_clients") == clients);
    }

    @Test
    void itShowsItselfAsOneNodeAndKeepsTheConnectionAfterWhatItCannotMap() {
        assertThat(wire.call("CLUSTER", "SLOTS")).startsWith("[[0, 16383, [127.0.0.1, " + proxy.port() + ", ");
        assertThat(Served.start(lab, "--announce", "front:7").connect().call("CLUSTER", "NODES"))
                .contains(" front:7@0 myself,master");
        assertThat(wire.call("NOSUCH", 1)).startsWith("-ERR unknown command 'NOSUCH'");
        gate.cutOver();
        assertThat(wire.call("SORT", A, "BY", "w_*")).contains("BY and GET patterns");
        assertThat(wire.call("MIGRATE", "127.0.0.1", 1, "", 0, 1, "KEYS", A)).contains("MIGRATE would carry");
        assertThat(wire.call("MONITOR")).contains("Connect to a node");
        assertThat(wire.last("CLIENT SETNAME worker", "CLIENT LIST")).contains(" name=worker ");
        assertThat(wire.write("PING\r\n").next()).isEqualTo("PONG");
        assertThat(wire.call("QUIT")).isEqualTo("OK");
        wire.awaitClose();
    }

    @Test
    void whatTheSplitWillPartWorksAndIsReportedBeforeAndIsSplitOrRefusedAfter() {
        assertThat(wire.last("MSET " + A + " 1 " + B + " 2", "MGET " + A + " " + B))
                .isEqualTo("[1, 2]");
        assertThat(wire.last("WATCH " + A, "MULTI", "INCR " + B, "EXEC")).isEqualTo("[3]");
        Waits.until("three findings", () -> gate.findings().size() == 3);
        assertThat(gate.findings())
                .map(field -> field.substring(0, field.indexOf(" {")))
                .containsExactlyInAnyOrder("cross-slot MSET", "split-command MGET", "cross-slot WATCH MULTI INCR");

        gate.cutOver();
        assertThat(wire.last("SET " + A + " a", "SET " + B + " b", "SET other c", "MGET " + B + " none other " + A))
                .isEqualTo("[b, nil, c, a]");
        assertThat(wire.call("MSET", A, 1, B, 2)).startsWith("-CROSSSLOT");
        assertThat(wire.last("MULTI", "DEL " + A, "DEL " + B, "EXEC")).startsWith("-CROSSSLOT");
        assertThat(wire.call("GET", Orders.newName(1, "a"))).isEqualTo("a");
        assertThat(wire.call("DEL", A, B, "none", "other")).isEqualTo("3");
    }

    @Test
    void aWatchFailsItsTransactionIfTheKeyChangedOrSwitched() {
        wire.call("WATCH", A);
        proxy.connect().call("SET", A, 1);
        assertThat(wire.last("MULTI", "INCR " + A, "EXEC")).isEqualTo("nil");
        assertThat(wire.last("WATCH " + A, "MULTI", "INCR " + A, "EXEC")).isEqualTo("[2]");
        wire.call("WATCH", A);
        gate.cutOver();
        assertThat(wire.last("MULTI", "INCR " + A, "EXEC")).isEqualTo("nil");
        assertThat(wire.last("WATCH " + A, "MULTI", "SET " + A + " 7", "EXEC")).isEqualTo("[OK]");
        assertThat(wire.last("MULTI", "INCR " + A, "NOSUCH", "EXEC")).startsWith("-EXECABORT");
        assertThat(lab.db().text("GET", Orders.newName(1, "a"))).isEqualTo("7");
    }

    @Test
    void aHoldStopsMovingKeysAndWhatIsBehindThemButNothingElse() {
        wire.call("PING");
        gate.hold();
        wire.send("SET", A, 1).send("SET", "behind", 1);
        Wire gone = proxy.connect();
        assertThat(gone.call("EXISTS", "behind", "{tenant:42}:kept")).isEqualTo("0");
        gone.send("SET", B, 1).close();

        gate.cutOver();
        assertThat(List.of(wire.next(), wire.next())).containsOnly("OK");
        Waits.until(
                "the write of the client that has gone",
                () -> wire.call("EXISTS", B).equals("1"));
        assertThat(lab.oracle().keys("*"))
                .containsExactlyInAnyOrder(Orders.newName(1, "a"), Orders.newName(2, "b"), Key.of("behind"));
    }

    @Test
    void blockedCommandsLetAHoldDrainAndGetWhatArrivedMeanwhile() {
        wire.send("BLPOP", A, 0);
        Wire reader = proxy.connect().send("XREAD", "BLOCK", 600_000, "STREAMS", B, "$");
        awaitBlocked(2);
        Wire brief = proxy.connect().send("BRPOP", A + "x", 1);
        Waits.until(
                "the third to be sent", () -> lab.calls("brpop") > 0 || lab.total("clients", "blocked_clients") > 2);

        gate.hold();
        lab.db().call("XADD", Orders.newName(2, "b"), "1-1", "f", "v");
        gate.cutOver();
        assertThat(reader.next()).isEqualTo("[[" + B + ", [[1-1, [f, v]]]]]");
        assertThat(brief.next()).isEqualTo("nil");
        proxy.connect().call("RPUSH", A, "job");
        assertThat(wire.next()).isEqualTo("[" + A + ", job]");

        wire.send("BLPOP", A, 0);
        awaitBlocked(1);
        wire.close();
        awaitBlocked(0);
    }

    @Test
    void pipelinedWritesKeepTheirOrderAcrossNodes() {
        gate.cutOver();
        Key later = IntStream.range(2, 99)
                .mapToObj(order -> Orders.oldName(order, "a"))
                .filter(key -> lab.db().home(Orders.renamed(key)).port()
                        != lab.db().home(Orders.newName(1, "a")).port())
                .findFirst()
                .orElseThrow();
        assertThat(wire.last("GET " + A, "GET " + later)).isEqualTo("nil");
        LabNode slow = lab.db().home(Orders.newName(1, "a"));
        slow.call("CLIENT", "PAUSE", 60_000, "WRITE");
        wire.write(Wire.frame(List.of("SET", A, 1)) + Wire.frame(List.of("SET", later, 1)));
        Waits.until(
                "the first write to wait",
                () -> !slow.info("clients", "blocked_clients").equals("0"));
        assertThat(proxy.connect().call("GET", later)).isEqualTo("nil");
        slow.call("CLIENT", "UNPAUSE");
        assertThat(List.of(wire.next(), wire.next())).containsOnly("OK");
    }

    @Test
    void listingsShowEachKeyOnceUnderItsOldNameThroughWavesAndASwitchInMidScan() {
        List<Key> old = IntStream.range(0, 300)
                .mapToObj(order -> Orders.oldName(order, "a"))
                .toList();
        lab.db()
                .bulk(old.stream()
                        .flatMap(key -> Stream.of(key, Orders.renamed(key)))
                        .map(key -> Db.command("SET", key, 1)));
        List<String> all = old.stream().map(Key::toString).toList();
        for (String switched : List.of("", "0-8000", "0-16383")) {
            gate.switchTo(SlotSet.parse(switched));
            assertThat(wire.send("KEYS", "*").read().items()).map(Reply::text).containsExactlyInAnyOrderElementsOf(all);
            assertThat(scan("{tenant:42}:order:2[1-3]:?", () -> {}))
                    .containsExactlyInAnyOrderElementsOf(all.subList(21, 24));
            assertThat(wire.call("RANDOMKEY")).isIn(all);
        }
        assertThat(scan("{tenant:42:order:7}*", () -> {})).containsExactly("{tenant:42:order:7}:a");
        assertThat(scan("*", () -> gate.switchTo(SlotSet.NONE))).hasSameElementsAs(all);
    }

    private List<String> scan(String pattern, Runnable afterFirstPage) {
        List<String> found = new ArrayList<>();
        String cursor = "0";
        do {
            List<Reply> page = wire.send("SCAN", cursor, "MATCH", pattern, "COUNT", 40)
                    .read()
                    .items();
            page.get(1).items().forEach(key -> found.add(key.text()));
            if (cursor.equals("0")) {
                afterFirstPage.run();
            }
            cursor = page.get(0).text();
        } while (!cursor.equals("0"));
        return found;
    }

    @Test
    void patternsMatchAsTheServersDo() {
        Random random = new Random(3);
        IntFunction<String> text = most -> random.ints(1 + random.nextInt(most), 0, 10)
                .mapToObj(i -> "" + "ab*?[]^-\\a".charAt(i))
                .collect(Collectors.joining());
        List<String> keys = Stream.generate(() -> "{g}" + text.apply(3))
                .limit(300)
                .distinct()
                .toList();
        lab.db().bulk(keys.stream().map(key -> Db.command("SET", key, 1)));
        LabNode node = lab.db().home("{g}");
        for (int round = 0; round < 1000; round++) {
            String pattern = "{g}" + text.apply(6);
            assertThat(keys.stream().filter(key -> Glob.matches(pattern, key)))
                    .as(pattern)
                    .containsExactlyInAnyOrderElementsOf(node.texts("KEYS", pattern));
        }
    }

    @Test
    void aScriptKeepsItsShaAndItsLineNumbersAndSurvivesAFlushOnTheNodes() {
        String script = "redis.call('SET', ARGV[1] .. 'built', KEYS[1])\nreturn {#KEYS, #ARGV, ARGV[2] + 1}";
        String sha = wire.call("SCRIPT", "LOAD", script);
        assertThat(sha).isEqualTo(lab.db().home(A).text("SCRIPT", "LOAD", script));
        gate.cutOver();
        for (int round = 0; round < 2; round++) {
            assertThat(wire.call("EVALSHA", sha, 1, A, "{tenant:42}:order:1:", 6))
                    .isEqualTo("[1, 2, 7]");
            lab.db().primaries().forEach(node -> node.call("SCRIPT", "FLUSH"));
        }
        assertThat(lab.db().text("GET", Orders.newName(1, "built"))).isEqualTo(A);
        assertThat(wire.call("EVALSHA", sha, 1, A, "{tenant:42}:order:1:"))
                .contains("user_script:2:")
                .doesNotContainPattern("(?!" + sha + ")[0-9a-f]{40}");
        assertThat(wire.last("SCRIPT FLUSH", "SCRIPT EXISTS " + sha)).isEqualTo("[0]");
        assertThat(wire.call("EVALSHA", sha, 0)).startsWith("-NOSCRIPT");
        if (Lab.isAtLeast(7, 0)) {
            assertThat(wire.call(
                            "EVAL_RO",
                            "#!lua flags=no-writes\nreturn redis.call('GET', ARGV[1])",
                            1,
                            A,
                            "{tenant:42}:order:1:built"))
                    .isEqualTo(A);
        }
    }

    @Test
    void aScriptThatLeavesItsSlotIsReportedBeforeTheSwitchAndWritesNothingAfter() {
        String incr = "return redis.call('INCR', ARGV[1])";
        assertThat(wire.call("EVAL", incr, 1, A, B)).isEqualTo("1");
        assertThat(wire.call("EVAL", "redis.call('INCR', ARGV[1]) redis.call('KEYS', '*')", 0, B))
                .isEqualTo("nil");
        assertThat(wire.call("EVAL", "return _G.redis.call('INCR', KEYS[1])", 1, B))
                .isEqualTo("3");
        Waits.until("three findings", () -> gate.findings().size() == 3);
        assertThat(gate.findings())
                .map(field -> field.substring(0, 10))
                .containsExactlyInAnyOrder("cross-slot", "cross-slot", "built-name");

        for (SlotSet switched : List.of(SlotSet.of(Orders.newName(2, "b").slot()), SlotSet.ALL)) {
            gate.switchTo(switched);
            assertThat(wire.call("EVAL", incr, 1, A, B)).contains("CROSSSLOT", B);
            assertThat(wire.call("EVAL", incr, 1, "{tenant:42}:kept", B)).contains("CROSSSLOT");
        }
        assertThat(wire.call("EVAL", incr, 1, A, "{tenant:42}:kept")).contains("CROSSSLOT");
        assertThat(lab.oracle().keys("*")).containsExactly(Key.of(B));
        assertThat(lab.db().text("GET", B)).isEqualTo("3");
    }

    @Test
    void keyEventsComeFromEveryNodeUnderOldNamesAndOnlyForLiveKeys() {
        assertThat(wire.call("CONFIG", "SET", "notify-keyspace-events", "KEA")).isEqualTo("OK");
        Wire events = proxy.connect(2);
        Wire one = proxy.connect(3);
        assertThat(events.call("PSUBSCRIBE", "__keyevent@*__:del")).isEqualTo("[psubscribe, __keyevent@*__:del, 1]");
        assertThat(events.call("GET", A)).contains("only (P|S)SUBSCRIBE");
        one.call("SUBSCRIBE", "__keyspace@0__:" + B);
        one.call("PSUBSCRIBE", "__keyspace@0__:{tenant:42}:order:1:*");
        gate.cutOver();
        for (String key : List.of(A, B, "plain")) {
            if (!key.equals("plain")) {
                lab.db().call("SET", key, "the old copy");
                lab.db().call("DEL", key);
            }
            wire.last("SET " + key + " 1", "DEL " + key);
            assertThat(events.next()).isEqualTo("[pmessage, __keyevent@*__:del, __keyevent@0__:del, " + key + "]");
        }
        assertThat(Stream.generate(one::next).limit(4))
                .map(message -> message.substring(message.lastIndexOf("__:") + 3))
                .containsExactlyInAnyOrder(A + ", set]", A + ", del]", B + ", set]", B + ", del]");
        assertThat(one.call("UNSUBSCRIBE")).isEqualTo("[unsubscribe, __keyspace@0__:" + B + ", 1]");
    }

    @Test
    void channelsWorkAcrossASwitchAlsoWhenShardedAndPublishedToFromAScript() {
        Wire listener = proxy.connect();
        listener.call("PSUBSCRIBE", "*s");
        assertThat(wire.call("PUBLISH", "news", 1)).isEqualTo("1");
        assertThat(listener.next()).isEqualTo("[pmessage, *s, news, 1]");
        assertThat(listener.call("PING")).isEqualTo("[pong, ]");
        if (Lab.isAtLeast(7, 0)) {
            String waiters = "lock_channel:{tenant:42}";
            assertThat(listener.call("SSUBSCRIBE", waiters)).isEqualTo("[ssubscribe, " + waiters + ", 1]");
            listener.call("SSUBSCRIBE", "other");
            gate.cutOver();
            wire.call("EVAL", "redis.call('SPUBLISH', ARGV[1], 'free')", 1, A, waiters);
            assertThat(listener.next()).isEqualTo("[smessage, " + waiters + ", free]");
            wire.call("SPUBLISH", "other", 2);
            assertThat(listener.next()).isEqualTo("[smessage, other, 2]");
            assertThat(wire.call("PUBSUB", "SHARDNUMSUB", waiters, "other"))
                    .isEqualTo("[" + waiters + ", 1, other, 1]");
        }
        lab.db().primaries().forEach(node -> node.call("CLIENT", "KILL", "TYPE", "pubsub"));
        listener.awaitClose();
    }

    @Test
    void aCacheIsFlushedAtASwitchAndThenToldOfOldNames() {
        Wire cache = proxy.connect(3);
        assertThat(cache.call("CLIENT", "TRACKING", "ON")).isEqualTo("OK");
        Wire inbox = proxy.connect();
        String id = inbox.call("CLIENT", "ID");
        inbox.call("SUBSCRIBE", "__redis__:invalidate");
        assertThat(proxy.connect()
                        .call("CLIENT", "TRACKING", "ON", "REDIRECT", id, "BCAST", "PREFIX", "{tenant:42}:order:2:"))
                .isEqualTo("OK");

        gate.cutOver();
        assertThat(cache.next()).isEqualTo("[invalidate, nil]");
        assertThat(inbox.next()).isEqualTo("[message, __redis__:invalidate, nil]");
        assertThat(cache.call("GET", A)).isEqualTo("nil");
        wire.last("SET " + A + " 1", "SET " + B + " 1");
        assertThat(cache.next()).isEqualTo("[invalidate, [" + A + "]]");
        assertThat(inbox.next()).isEqualTo("[message, __redis__:invalidate, [" + B + "]]");
    }

    @Test
    void aProxyNeverAgreesToASwitchToAClusterThatItDoesNotServe() {
        Lab other = lab.own(Lab.open());
        lab.db().call("HSET", Orders.GATE, "target", other.url());
        Served follower = Served.start(lab, "--target-url", other.url());
        lab.db().call("HSET", Orders.GATE, "target", "redis://127.0.0.1:" + proxy.port());
        gate.switchTo(SlotSet.NONE);
        lab.db().call("SET", Orders.HOLD, "id 0-16383");
        for (int checkIn = 0; checkIn < 5; checkIn++) {
            String before = lab.db().text("HGET", Orders.CLIENTS, follower.id());
            Waits.until("a check-in", () -> !before.equals(lab.db().text("HGET", Orders.CLIENTS, follower.id())));
        }
        assertThat(lab.db().texts("HVALS", Orders.CLIENTS)).hasSize(2).allMatch(entry -> entry.endsWith(" -"));
    }

    @Test
    void withTheGateGoneNothingFallsBackToOldNames() {
        gate.cutOver();
        lab.db().call("DEL", Orders.GATE);
        Waits.until("the fault", () -> wire.call("SET", A, 1).contains("The gate does not exist"));
        assertThat(lab.oracle().keys(Orders.OLD_NAMES)).isEmpty();
        assertThat(lab.attempt("proxy", "--listen", 0).expectExit(3).said()).contains("retag init");
    }
}
