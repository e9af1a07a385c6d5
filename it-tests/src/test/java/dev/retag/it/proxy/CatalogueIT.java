package dev.retag.it.proxy;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.retag.client.names.Key;
import dev.retag.client.protocol.Catalogue;
import dev.retag.client.protocol.Sighting;
import dev.retag.it.lab.Db;
import dev.retag.it.lab.Lab;
import dev.retag.it.lab.Orders;
import dev.retag.it.lab.Outcome;
import dev.retag.it.lab.Run;
import dev.retag.it.lab.Spawned;
import dev.retag.it.lab.Waits;
import dev.retag.redis.traffic.TrafficProfile;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** One proxy with no plan serves every job, for good. */
@Execution(ExecutionMode.CONCURRENT)
class CatalogueIT {
    private static final Key ITEMS = Orders.oldName(1, "items");
    private static final String HALVES =
            plan("halves", "{tenant:42}:order:<id>:<rest*>", "{tenant:42:half:<id%2>}:order:<id>:<rest>");
    private static final String FINER =
            plan("finer", "{tenant:42:half:<h>}:order:<id>:<rest*>", "{tenant:42:order:<id>}:<h>:<rest>");

    @AutoClose
    final Lab lab = Lab.open();

    private static String plan(String job, String from, String to) {
        return "job: %s\nrules:\n  - {from: \"%s\", to: \"%s\"}\n".formatted(job, from, to);
    }

    private Served proxy() {
        return Served.of(lab, lab.startCli("proxy", "--url", lab.url(), "--listen", 0));
    }

    private void migrate() {
        lab.retag("migrate", "--full-speed", "--max-hold", "20s");
    }

    @Test
    @Tag("every-server")
    void aTagIsSplitTwiceUnderAClientThatWasBlockedBeforeEitherJob() {
        lab.seed(20);
        Wire wire = proxy().connect();
        Wire blocked = proxy().connect().send("BLPOP", Orders.oldName(1, "queue"), 0);
        Waits.until("the block", () -> lab.total("clients", "blocked_clients") == 1);

        lab.plan(HALVES);
        migrate();
        lab.plan(FINER);
        assertThat(lab.attempt("migrate").expectExit(3).findings()).containsExactly("overlap");
        lab.plan(HALVES);
        lab.retag("forget");
        lab.plan(FINER);
        migrate();
        lab.retag("forget");

        String live = lab.cli("locate", ITEMS, "--url", lab.url(), "--json")
                .json()
                .at("/keys/0/live")
                .asText();
        assertThat(live).matches("\\{tenant:42:order:1}:[01]:items");
        assertThat(wire.call("RPUSH", ITEMS, "more")).isEqualTo("4");
        assertThat(lab.db().number("LLEN", live)).isEqualTo(4);
        assertThat(proxy().connect().call("KEYS", "*:order:1:items")).isEqualTo("[" + ITEMS + "]");
        wire.call("EVAL", "return redis.call('RPUSH', ARGV[1] .. 'queue', 'job')", 1, ITEMS, Orders.oldName(1, ""));
        assertThat(blocked.next()).isEqualTo("[" + Orders.oldName(1, "queue") + ", job]");
        JsonNode status = lab.cli("status", "--url", lab.url(), "--json").json();
        assertThat(status.get("catalogue").findValuesAsText("job")).containsExactly("halves", "finer");
        assertThat(status.get("proxies")).hasSize(3);
        assertThat(lab.attempt("forget", "--rules").expectExit(3).said()).contains("job halves");
    }

    @Test
    void aNameFromBeforeAnEarlierJobStopsTheJobThatPartsItFromItsHolder() {
        Wire wire = proxy().connect();
        wire.call("SET", Orders.oldName(1, "self"), "see " + ITEMS);
        lab.plan(HALVES);
        migrate();
        lab.retag("forget");
        Key sameHalf = orderInTheHalfOfTheFirst(true);
        wire.call("SET", Orders.oldName(1, "far"), orderInTheHalfOfTheFirst(false));
        wire.call("SET", Orders.oldName(1, "next"), "{\"key\":\"" + sameHalf + "\"}");
        lab.plan(FINER);

        for (String verb : List.of("plan", "migrate")) {
            Outcome refused = lab.attempt(verb).expectExit(3);
            assertThat(refused.findings()).containsExactly("stored-reference");
            assertThat(refused.said())
                    .contains(":next holds " + sameHalf + ", a name from before")
                    .contains("in the value of 1 key.");
        }

        wire.call("DEL", Orders.oldName(1, "next"));
        migrate();
        String follow = "return redis.call('RPUSH', string.sub(redis.call('GET', KEYS[1]), 5), 'x')";
        assertThat(wire.call("EVAL", follow, 1, Orders.oldName(1, "self"))).isEqualTo("1");
    }

    @Test
    void aScriptReachesAnIndependentKeyWhileAFurtherSplitIsPending() {
        String ledger = "{tenant:42}:ledger";
        String book = "redis.call('RPUSH', KEYS[1], 'pen') redis.call('INCR', KEYS[2]) return 'booked'";
        Wire wire = proxy().connect();
        wire.call("RPUSH", ITEMS, "first");
        lab.plan(HALVES + "independent: ['" + ledger + "']\n");
        migrate();
        lab.retag("forget");
        lab.plan(FINER);
        lab.retag("init");
        Waits.until(
                "the proxy to join",
                () -> lab.retag("status").json().get("clients").size() == 1);

        for (Key order : List.of(ITEMS, orderInTheHalfOfTheFirst(false))) {
            assertThat(wire.call("EVAL", book, 2, order, ledger)).isEqualTo("booked");
        }
        migrate();
        assertThat(wire.call("EVAL", book, 2, ITEMS, ledger)).isEqualTo("booked");
        assertThat(lab.db().number("GET", ledger)).isEqualTo(3);
    }

    /** HALVES takes the slot of an id, modulo 2. */
    private static Key orderInTheHalfOfTheFirst(boolean same) {
        return IntStream.range(2, 20)
                .filter(id -> (Db.slot("" + id) % 2 == Db.slot("1") % 2) == same)
                .mapToObj(id -> Orders.oldName(id, "items"))
                .findFirst()
                .orElseThrow();
    }

    @Test
    void anIndependentEntryStaysWhileAnOperationNeedsIt() {
        String ledger = "{tenant:42}:ledger";
        String strict = plan("orders", "{tenant:42}:order:<id>:<rest*>", "{tenant:42:order:<id>}:<rest>") + "keep: ['"
                + ledger + "']\n";
        String relaxed = strict + "independent: ['" + ledger + "'";
        Wire wire = proxy().connect();
        wire.call("RPUSH", ITEMS, "first");
        lab.plan(relaxed + ", '{tenant:42}:unused']\n");
        migrate();
        String[] book = {"MULTI", "RPUSH " + ITEMS + " pen", "INCR " + ledger, "EXEC"};
        assertThat(wire.last(book)).isEqualTo("[2, 1]");
        Waits.until(
                "the proxy to store it",
                () -> lab.db()
                        .texts("HKEYS", Sighting.hashOf("orders"))
                        .toString()
                        .contains("MULTI"));

        lab.plan(relaxed + "]\n");
        migrate();
        lab.plan(strict);
        assertThat(lab.attempt("migrate").expectExit(3).said()).contains("MULTI RPUSH INCR", "Put that entry back");

        lab.plan(relaxed + "]\n");
        lab.retag("forget");
        assertThat(wire.last(book)).isEqualTo("[3, 2]");
        Waits.until(
                "the profile",
                () -> lab.db().texts("HVALS", TrafficProfile.HASH).toString().contains("MULTI"));
        lab.plan(strict);
        assertThat(lab.attempt("migrate").expectExit(3).said()).contains("Put that entry back");
        assertThat(wire.last(book)).isEqualTo("[4, 3]");
    }

    @Test
    void anEmptyTargetClusterThatIsDownTroublesNoProxy() {
        lab.seed(20);
        Db target = lab.own(Lab.open()).db();
        String url = "redis://" + target.primaries().get(0).address();
        lab.retag("init", "--target-url", url);
        Wire running = Served.of(lab, lab.startCli("proxy", "--url", lab.url(), "--listen", 0, "--target-url", url))
                .connect();
        target.nodes().forEach(node -> node.server().kill());

        Wire started = Served.of(lab, lab.startCli("proxy", "--url", lab.url(), "--listen", 0, "--target-url", url))
                .connect();

        for (Wire wire : List.of(running, started)) {
            assertThat(wire.call("LLEN", ITEMS)).isEqualTo("3");
            assertThat(wire.call("KEYS", "*:order:1:items")).isEqualTo("[" + ITEMS + "]");
            assertThat(wire.call("SUBSCRIBE", "news")).isEqualTo("[subscribe, news, 1]");
        }
    }

    @Test
    void runningAndNewProxiesOutliveTheGateAndMendTheCatalogue() {
        lab.seed(20);
        Wire wire = proxy().connect();
        migrate();

        lab.faults().evict("retag:{tenant-42}:*");
        lab.faults().evict("retag:*:switches");
        lab.db().call("DEL", Catalogue.keyIn(0));

        assertThat(proxy().connect().call("LLEN", ITEMS)).isEqualTo("3");
        assertThat(wire.call("RPUSH", ITEMS, "more")).isEqualTo("4");
        assertThat(lab.retag("status").text("stage")).isEqualTo("damaged");
        Waits.until("the copy", () -> lab.db().number("EXISTS", Catalogue.keyIn(0)) == 1);
        lab.retag("recover");
        lab.retag("rollback", "--full-speed", "--max-hold", "20s");
        assertThat(wire.call("RPUSH", ITEMS, "back")).isEqualTo("5");
        assertThat(lab.db().number("LLEN", ITEMS)).isEqualTo(5);
    }

    @Test
    void aProxyThatWasFrozenBeforeTheJobExistedWritesNoOldName() {
        lab.seed(20);
        Spawned frozen = (Spawned) Served.of(lab, lab.spawnCli("proxy", "--url", lab.url(), "--listen", 0))
                .command();
        Wire wire = Served.of(lab, frozen).connect();
        assertThat(wire.call("LLEN", ITEMS)).isEqualTo("3");
        proxy();
        frozen.freeze();
        wire.send("RPUSH", ITEMS, "late");

        migrate();
        frozen.thaw();

        assertThat(wire.next()).matches("4|.*may or may not have.*");
        assertThat(wire.call("LINDEX", ITEMS, 0)).isEqualTo(lab.db().text("LINDEX", Orders.newName(1, "items"), 0));
        assertThat(lab.oracle().keys(Orders.OLD_NAMES)).isEmpty();
    }

    @Test
    void aForgottenJobIsServedAndWatchedUntilItsRulesAreUnused() {
        lab.seed(20);
        Served proxy = proxy();
        migrate();
        lab.retag("forget");

        assertThat(lab.retag("migrate").text("phase")).isEqualTo("done");
        assertThat(lab.attempt("rollback").expectExit(3).said()).contains("is forgotten");
        lab.plan(Orders.PLAN.replace("job: tenant-42", "job: wider"));
        assertThat(lab.attempt("migrate").expectExit(3).said()).contains("Leave its rules out");
        lab.plan(Orders.PLAN);
        proxy.command().until("the warning", () -> {
            lab.db().call("SET", Orders.oldName(1, "stray"), 1);
            return proxy.command().said().contains("without going through a proxy");
        });
        lab.db().call("DEL", Orders.oldName(1, "stray"));

        lab.retag("forget", "--rules");
        Wire wire = proxy.connect();
        Waits.until("the rules to go", () -> wire.call("LLEN", ITEMS).equals("0"));
    }

    @Test
    void afterForgetAJobWithTheRulesSwappedMovesTheKeysBack() {
        lab.seed(20);
        Wire wire = proxy().connect();
        migrate();
        lab.retag("forget");

        lab.plan(plan("back", "{tenant:42:order:<id>}:<rest*>", "{tenant:42}:order:<id>:<rest>"));
        migrate();

        assertThat(wire.call("RPUSH", ITEMS, "more")).isEqualTo("4");
        assertThat(wire.call("KEYS", "*:order:1:items")).isEqualTo("[" + ITEMS + "]");
        assertThat(lab.db().number("LLEN", ITEMS)).isEqualTo(4);
    }

    @Test
    void rulesThatAreInUseStay() {
        lab.seed(20);
        Wire wire = proxy().connect();
        migrate();
        wire.call("LLEN", ITEMS);
        Waits.until("the note", () -> lab.db().number("HEXISTS", Catalogue.keyIn(0), "used:" + Orders.JOB) == 1);

        assertThat(lab.attempt("forget", "--rules").expectExit(3).said()).contains("saw an old name");
    }

    @Test
    void aNightlyMigrateDoesNothingAfterAForgetThatLeftNothing() {
        lab.seed(20);
        lab.retag("migrate", "--writers-stopped", "--full-speed");
        lab.retag("forget");

        assertThat(lab.retag("migrate").text("phase")).isEqualTo("done");
        assertThat(lab.oracle().ownKeys()).isEmpty();
    }

    @Test
    void withNoInitTheDryRunJudgesWhatGoesThroughTheProxy() {
        lab.seed(20);
        Wire wire = proxy().connect();
        Run plan = lab.start("plan", "--traffic", "1s");
        while (plan.isRunning()) {
            wire.call("MSET", Orders.oldName(1, "a"), 1, Orders.oldName(2, "a"), 2);
            wire.call("EVAL", "return redis.call('GET', ARGV[1] .. 'a')", 1, ITEMS, Orders.oldName(1, ""));
            Waits.pause(10);
        }

        assertThat(plan.await().expectExit(3).findings()).contains("cross-slot").doesNotContain("built-name");
    }
}
