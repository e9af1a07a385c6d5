package dev.retag.it.proxy;

import static org.assertj.core.api.Assertions.assertThat;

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

    private Served start() {
        return Served.of(lab, lab.startCli("proxy", "--url", lab.url(), "--listen", 0));
    }
}
