package dev.retag.it.proxy;

import static org.assertj.core.api.Assertions.assertThat;

import dev.retag.client.names.Key;
import dev.retag.it.lab.Lab;
import dev.retag.it.lab.Orders;
import dev.retag.it.lab.Outcome;
import dev.retag.it.lab.Run;
import dev.retag.it.lab.Waits;
import dev.retag.redis.traffic.TrafficProfile;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** A proxy that has no plan tells analyze and plan what the application does. */
class DraftFromProxyIT {
    private static final String LEDGER = "{tenant:42}:ledger";
    private static final String BOOK = "redis.call('RPUSH', KEYS[1], 'pen') redis.call('INCR', KEYS[2])";

    @AutoClose
    final Lab lab = Lab.open();

    @Test
    void whatAProxyHasSeenOutlivesItAndSparesTheNodesMonitorUntilItIsForgotten() throws IOException {
        lab.env().remove("RETAG_TRAFFIC");
        lab.seed(100);
        Served first = start();
        Wire client = first.connect();
        client.call("EVAL", BOOK, 2, Orders.oldName(1, "items"), LEDGER);
        client.last(
                "WATCH " + Orders.oldName(2, "head"),
                "MULTI",
                "HSET " + Orders.oldName(2, "head") + " a 1",
                "INCR " + LEDGER,
                "EXEC");
        client.close();
        ((Run) first.command()).stop().expectExit(0);

        Served second = start();
        second.connect().call("GET", LEDGER);
        Waits.until("the second proxy to take over", () -> {
            List<String> profiles = lab.db().texts("HVALS", TrafficProfile.HASH);
            return profiles.size() == 1
                    && TrafficProfile.fromJson(profiles.get(0)).commands() > 0;
        });

        assertThat(lab.attempt("plan", "--traffic", "off")
                        .expectExit(3)
                        .json()
                        .required("blockers")
                        .findValuesAsText("operation"))
                .hasSize(2)
                .contains("WATCH MULTI HSET INCR");
        Files.delete(lab.plan());
        Outcome analysis = lab.retag("analyze", "--suggest", lab.plan(), "--relax", "--traffic", "off");
        assertThat(analysis.json().required("blockers").toString())
                .contains("127.0.0.1", "redis.call('RPUSH', KEYS[1], ...)");
        assertThat(analysis.json().at("/suggestion/independent").toString()).isEqualTo("[\"" + LEDGER + "\"]");
        assertThat(lab.retag("plan", "--traffic", "off").findings()).contains("needs-proxy");

        // The test's own connections would count as clients that go round the proxy.
        lab.db().primaries().forEach(node -> {
            node.call("CLIENT", "SETNAME", "retag");
            node.text("CLIENT", "LIST")
                    .lines()
                    .filter(line -> line.contains(" name= "))
                    .forEach(line -> node.call("CLIENT", "KILL", "ID", line.split("[= ]", -1)[1]));
        });
        assertThat(lab.retag("plan").json().at("/traffic/source").asText()).startsWith("1 proxy over");

        assertThat(lab.retag("analyze", "--forget-traffic", "--traffic", "off")
                        .json()
                        .required("blockers"))
                .isEmpty();
    }

    @Test
    void aFurtherDraftKnowsTheNamesTheOperationsAndTheIndependentKeysOfTheJobBefore() throws IOException {
        Wire client = start().connect();
        for (int id = 0; id < 60; id++) {
            for (String user : List.of("ann", "bob")) {
                String mine = "{t}:" + user;
                client.call("SET", mine + ":page:" + id, 1);
                client.call("SET", mine + ":seat:" + id, 1);
            }
            client.call("SET", "{t}:ann:draft:" + id, 1);
        }
        String pages = "MSET {t}:ann:page:1 2 {t}:ann:page:2 2";
        String seats = "MSETNX {t}:ann:seat:1 2 {t}:ann:seat:2 2";
        client.last(pages);
        client.last(seats);
        Waits.until(
                "the profile",
                () -> lab.db().texts("HVALS", TrafficProfile.HASH).toString().contains("MSETNX"));
        lab.plan("""
                job: t
                keep: ["{t}:<user>:draft:<id>"]
                rules:
                  - {from: "{t}:<user>:<rest*>", to: "{t:<user>}:<user>:<rest>"}
                  - {from: "{t}.<id>", to: "{t:ann:draft:<id>}"}
                independent: ["{t}:<user>:page:<id>"]
                """);
        migrateAndForget();

        String further = draftFor("t:bob");
        assertThat(further)
                .contains("follows job t", "job: \"t-bob\"")
                .containsPattern("independent:[^$]*\"\\{t:bob}:bob:page:<id>\"");
        migrateAndForget();
        assertThat(draftFor("t")).contains("job: \"t-2\"", "{t:v2:ann:draft:<id>}");
        migrateAndForget();

        assertThat(lab.oracle().keys("*bob*page*").stream().map(Key::tag).distinct())
                .hasSize(60);
        assertThat(client.last(pages.replace("ann", "bob"))).isEqualTo("OK");
        assertThat(client.last(seats.replace("ann", "bob"))).isEqualTo("0");
        assertThat(client.call("GET", "{t}:ann:draft:7")).isEqualTo("1");
    }

    private String draftFor(String tag) throws IOException {
        Files.delete(lab.plan());
        lab.retag("analyze", "--suggest", lab.plan(), "--tag", tag);
        return Files.readString(lab.plan());
    }

    private void migrateAndForget() {
        lab.retag("migrate", "--full-speed", "--max-hold", "20s");
        lab.retag("forget");
    }

    private Served start() {
        return Served.of(lab, lab.startCli("proxy", "--url", lab.url(), "--listen", 0));
    }
}
