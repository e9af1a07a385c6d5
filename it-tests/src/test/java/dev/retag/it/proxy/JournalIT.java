package dev.retag.it.proxy;

import static org.assertj.core.api.Assertions.assertThat;

import dev.retag.client.names.Key;
import dev.retag.client.protocol.Sighting;
import dev.retag.engine.redis.cluster.Cluster;
import dev.retag.engine.redis.cluster.ClusterPair;
import dev.retag.engine.switchover.ClusterJournal;
import dev.retag.it.lab.Lab;
import dev.retag.it.lab.LabNode;
import dev.retag.it.lab.Orders;
import dev.retag.it.lab.ShopBooks;
import dev.retag.it.lab.Spawned;
import dev.retag.it.lab.Waits;
import dev.retag.redis.ReplyTree;
import dev.retag.redis.journal.Deferred;
import dev.retag.redis.journal.Header;
import dev.retag.redis.journal.JournalKeys;
import dev.retag.redis.journal.JournalNodes;
import dev.retag.redis.journal.Recovery;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** An operation across tags happens whole and once, whatever stands between its main part and the others. */
@Execution(ExecutionMode.CONCURRENT)
class JournalIT {
    private static final String LEDGER = ShopBooks.LEDGER;

    @AutoClose
    final Lab lab = Lab.open();

    /** An order whose new tag is not on the ledger's node. */
    private final Key order = IntStream.range(0, 99)
            .mapToObj(n -> Orders.oldName(n, "sale"))
            .filter(key -> !lab.db().home(Orders.renamed(key)).equals(lab.db().home(LEDGER)))
            .findFirst()
            .orElseThrow();

    private final LabNode ledgerNode = lab.db().home(LEDGER);

    private BareGate switched() {
        lab.plan(ShopBooks.PLAN);
        BareGate gate = new BareGate(lab);
        gate.cutOver();
        return gate;
    }

    private Wire place(Wire wire) {
        return wire.send("EVAL", ShopBooks.PLACE, 3, order, ShopBooks.OPEN, LEDGER, 1, 10);
    }

    /** The ledger's node turns the part away, for a reason that passes, once the main part has run. */
    private Wire placeWhileTheLedgersNodeIsFull(Served proxy) {
        ledgerNode.call("CONFIG", "SET", "maxmemory", 1);
        Wire wire = place(proxy.connect());
        Waits.until("the main part", () -> lab.db().number("EXISTS", Orders.renamed(order)) == 1);
        return wire;
    }

    private void makeRoom() {
        ledgerNode.call("CONFIG", "SET", "maxmemory", 0);
    }

    private void awaitBooked() {
        Waits.until(
                "the entry to be finished",
                () -> lab.db()
                                .number(
                                        "EXISTS",
                                        Key.of(JournalKeys.journal(
                                                Orders.renamed(order).slot())))
                        == 0);
        assertThat(lab.db().text("HGET", LEDGER, "booked")).isEqualTo("10");
    }

    @Test
    @Tag("every-server")
    void aClaimantThatWakesAfterTheMarkerHasGoneLandsNothing() {
        switched();
        Wire writer = placeWhileTheLedgersNodeIsFull(Served.start(lab));
        Cluster cluster = lab.connect();
        JournalNodes nodes = new ClusterJournal(new ClusterPair(cluster, cluster));
        Key markers = Key.of(JournalKeys.markers(Key.of(LEDGER).slot()));
        List<String> verdicts = new ArrayList<>();
        JournalNodes frozenBeforeLanding = new JournalNodes() {
            @Override
            public int places() {
                return nodes.places();
            }

            @Override
            public List<? extends ReplyTree> each(List<Placed> commands) {
                return nodes.each(commands);
            }

            @Override
            public List<? extends ReplyTree> together(int place, List<List<String>> commands) {
                if (commands.stream().noneMatch(command -> command.contains(LEDGER))) {
                    return nodes.together(place, commands);
                }
                makeRoom();
                assertThat(writer.next()).isEqualTo("10");
                Waits.until("the marker to go", () -> lab.db().number("EXISTS", markers) == 0);
                List<? extends ReplyTree> replies = nodes.together(place, commands);
                verdicts.add(replies.get(1).text());
                return replies;
            }
        };

        new Recovery(frozenBeforeLanding).finish(Orders.renamed(order).slot(), header -> true);

        assertThat(verdicts).containsExactly("unclaimed");
        awaitBooked();
    }

    @Test
    @Tag("every-server")
    void aFrozenProxysEntryIsFinishedByAnotherInOrderAndOnce() {
        switched();
        Spawned process = lab.spawn("proxy", Served.withPort());
        Wire other = Served.start(lab).connect();
        Wire frozen = placeWhileTheLedgersNodeIsFull(Served.of(lab, process));
        process.freeze();
        makeRoom();

        assertThat(other.last("MULTI", "HSET " + order + " state paid", "ZREM " + ShopBooks.OPEN + " 1", "EXEC"))
                .isEqualTo("[0, 1]");
        process.thaw();

        assertThat(frozen.next()).containsPattern("^10$|its reply was lost");
        awaitBooked();
        assertThat(lab.db().number("ZCARD", ShopBooks.OPEN)).isZero();
    }

    @Test
    void aRollbackFirstFinishesTheEntryOfAProxyThatHasDied() {
        lab.plan(ShopBooks.PLAN);
        lab.seed(2);
        lab.retag("migrate", "--writers-stopped", "--full-speed", "--traffic", "off", "--client-lease", "2s");
        Spawned process = lab.spawn("proxy", Served.withPort());
        placeWhileTheLedgersNodeIsFull(Served.of(lab, process));
        process.kill();
        makeRoom();
        assertThat(lab.retag("status").json().at("/journal/open").asInt()).isEqualTo(1);

        lab.retag("rollback", "--writers-stopped", "--full-speed");

        awaitBooked();
        assertThat(lab.db().text("HGET", order, "state")).isEqualTo("open");
    }

    @Test
    void aPartWaitsForAFullNodeAndForASlotThatMoves() {
        switched();
        Served proxy = Served.start(lab);
        Wire wire = placeWhileTheLedgersNodeIsFull(proxy);
        makeRoom();
        assertThat(wire.next()).isEqualTo("10");

        lab.faults()
                .moveSlot(
                        LEDGER,
                        () -> wire.write(Stream.of(
                                        "MULTI",
                                        "HSET " + order + " a 1",
                                        "HINCRBY " + LEDGER + " paid 1",
                                        "ZREM " + ShopBooks.OPEN + " 1",
                                        "EXEC")
                                .map(line -> line + "\r\n")
                                .collect(Collectors.joining())));

        assertThat(Stream.generate(wire::next).skip(4).findFirst()).contains("[1, 1, 1]");
    }

    @Test
    @Tag("every-server")
    void aUsersAclRefusesTheWholeOperationAndAForgedEntryNeverLands() {
        switched();
        lab.addUser("clerk", "secret", "~{tenant:42:* ~{tenant:42}:open ~retag:journal:* +@all");
        lab.addUser("narrow", "secret", "~{tenant:42* +@all");
        Served proxy = Served.start(lab);
        Wire wire = proxy.connect();

        wire.call("AUTH", "narrow", "secret");
        assertThat(place(wire).next()).startsWith("-NOPERM").contains("~retag:journal:*");
        wire.call("AUTH", "clerk", "secret");
        assertThat(place(wire).next()).startsWith("-NOPERM");
        assertThat(wire.last("MULTI", "HSET " + order + " a 1", "HSET " + LEDGER + " a 1", "EXEC"))
                .startsWith("-EXECABORT")
                .contains("NOPERM");
        assertThat(wire.call("MSET", order, 1, LEDGER, 1)).startsWith("-NOPERM");
        assertThat(lab.oracle().keys("*")).isEmpty();

        int slot = Orders.renamed(order).slot();
        String key = "h" + LEDGER;
        lab.db()
                .call(
                        "SET",
                        Key.of(JournalKeys.commands(slot, "nobody-1")),
                        "o" + Deferred.write(List.of(new Deferred(key, true, List.of("SET", LEDGER, "forged")))));
        lab.db().call("RPUSH", Key.of(JournalKeys.journal(slot)), new Header("nobody-1", "00", 1, List.of(key)).text());
        assertThat(place(proxy.connect()).next()).isEqualTo("10");
        assertThat(lab.db().texts("HVALS", Key.of(JournalKeys.FAILED)))
                .singleElement()
                .asString()
                .contains("UNSIGNED");
    }

    @Test
    void whatCannotWorkIsRefusedBeforeItsFirstWriteOrIsKeptAndShown() {
        lab.plan(ShopBooks.PLAN);
        lab.seed(2);
        lab.retag("run", "--full-speed", "--traffic", "off");
        Wire wire = Served.start(lab).connect();
        wire.call("SETRANGE", ShopBooks.OPEN, 9 << 20, "x");
        assertThat(wire.call("COPY", ShopBooks.OPEN, order + ":copy")).isEqualTo("1");
        Waits.until(
                "the finding",
                () -> lab.db().texts("HKEYS", Sighting.hashOf(Orders.JOB)).contains("proxy-limit COPY"));
        wire.call("DEL", order + ":copy");
        lab.retag("plan", "--forget-traffic", "--traffic", "off");
        lab.retag("cutover", "--full-speed", "--max-hold", "20s");

        assertThat(wire.call("COPY", ShopBooks.OPEN, order)).contains("over 8 MB");
        assertThat(wire.call(
                        "EVAL",
                        "redis.call('SET', KEYS[1], 1) return redis.call('HLEN', KEYS[2]) + 1",
                        2,
                        order,
                        LEDGER))
                .startsWith("-CROSSSLOT")
                .contains("uses a reply");
        assertThat(wire.last("WATCH " + LEDGER, "MULTI", "SET " + order + " 1", "EXEC"))
                .startsWith("-CROSSSLOT");
        assertThat(wire.call("MSETNX", order, 1, LEDGER, 1)).startsWith("-CROSSSLOT");
        assertThat(wire.call("EXISTS", order, LEDGER)).isEqualTo("0");

        assertThat(place(wire).next()).startsWith("-WRONGTYPE");
        assertThat(lab.retag("status").json().at("/journal/failures/0").asText())
                .startsWith("WRONGTYPE: ");
    }

    @Test
    void aShopsBooksBalanceThroughWaves() {
        lab.plan(ShopBooks.PLAN);
        lab.seed(10);
        lab.retag("init");
        Served proxy = Served.start(lab);
        try (ShopBooks shop = new ShopBooks(proxy::port, 2, 5)) {
            lab.retag("migrate", "--waves", "3", "--full-speed", "--max-hold", "20s");
            shop.expectBalanced();
            assertThat(shop.errors()).isEmpty();
        }
        assertThat(lab.oracle().keys(Orders.OLD_NAMES)).isEmpty();
    }

    @Test
    void partsReachAnotherCluster() {
        Lab target = lab.own(Lab.open());
        lab.plan(ShopBooks.PLAN);
        lab.seed(2);
        lab.retag("migrate", "--writers-stopped", "--full-speed", "--traffic", "off", "--target-url", target.url());
        Wire wire = Served.start(lab, "--target-url", target.url()).connect();

        assertThat(place(wire).next()).isEqualTo("10");
        assertThat(wire.call("ZUNIONSTORE", order + ":top", 1, ShopBooks.OPEN)).isEqualTo("1");

        assertThat(lab.db().text("HGET", LEDGER, "booked")).isEqualTo("10");
        assertThat(target.db().text("HGET", Orders.renamed(order), "state")).isEqualTo("open");
    }
}
