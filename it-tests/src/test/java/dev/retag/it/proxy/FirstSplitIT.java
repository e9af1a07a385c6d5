package dev.retag.it.proxy;

import static org.assertj.core.api.Assertions.assertThat;

import dev.retag.it.lab.Lab;
import dev.retag.it.lab.Orders;
import dev.retag.it.lab.Outcome;
import dev.retag.it.lab.Run;
import dev.retag.it.lab.Waits;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** What a user meets who checks a plan first, and only then puts the application behind the proxy. */
class FirstSplitIT {
    private static final String A = "{tenant:42}:order:1:a";
    private static final String PATTERN = "1700000000.123456 [0 127.0.0.1:1] \"KEYS\" \"{tenant:42}:order:*\"\n";

    @AutoClose
    final Lab lab = Lab.open();

    private Outcome planWith(String traffic) throws IOException {
        Path log = Files.writeString(lab.dir().resolve("monitor.log"), traffic);
        return lab.attempt("plan", "--full-speed", "--monitor-log", log);
    }

    @Test
    void aPatternThatWasSeenBeforeTheProxyStopsNothingBehindItUnlessItComesAgain() throws IOException {
        lab.seed(5);
        assertThat(planWith(PATTERN).expectExit(3).findings()).contains("key-pattern");
        lab.retag("init");
        assertThat(lab.attempt("run", "--full-speed").expectExit(3).findings()).contains("key-pattern");

        Served.start(lab);
        assertThat(lab.retag("plan", "--full-speed").out()).contains("seen before the proxy", "the proxies have seen");
        lab.retag("run", "--full-speed");

        planWith(PATTERN).expectExit(3);
        assertThat(lab.attempt("cutover", "--full-speed").expectExit(3).findings())
                .contains("key-pattern");
    }

    @Test
    void statusShowsWhatWouldStopACutoverInsteadOfSuggestingOne() {
        lab.seed(5);
        lab.retag("run", "--full-speed");
        assertThat(lab.retag("status").text("next")).startsWith("retag cutover ");
        Served.start(lab).connect().call("MSET", A, 1, Orders.oldName(2, "a"), 2);
        Waits.until("the proxy's finding", () -> lab.retag("status").findings().contains("cross-slot"));

        assertThat(lab.cli("status", lab.plan(), "--url", lab.url()).out())
                .contains("cross-slot (stops the job)", "MSET")
                .doesNotContain("Next:");

        lab.plan(Orders.PLAN + "accept: [cross-slot]\n");
        assertThat(lab.retag("status").text("next")).startsWith("retag cutover ");
    }

    @Test
    void aPlanThatRewritesNamesSwitchesBehindTheProxyAndRewritesThemLater() {
        lab.seed(5);
        lab.db().call("SADD", Orders.oldName(1, "index"), A);
        lab.db().call("SADD", Orders.oldName(2, "index"), A);
        lab.plan(Orders.PLAN + "stored-names: rewrite\n");
        lab.retag("init");
        Served proxy = Served.start(lab);
        assertThat(lab.attempt("migrate", "--full-speed").expectExit(3).findings())
                .as("a name that leaves its holder's tag")
                .contains("stored-reference");
        proxy.connect().call("DEL", Orders.oldName(2, "index"));

        assertThat(lab.retag("migrate", "--full-speed", "--max-hold", "20s").out())
                .contains("valid only behind retag proxy")
                .doesNotContain("retag forget");
        assertThat(lab.db().texts("SMEMBERS", Orders.newName(1, "index"))).containsExactly(A);
        assertThat(lab.retag("status").text("next"))
                .as("a live proxy goes on by the catalogue")
                .startsWith("retag forget ");

        ((Run) proxy.command()).stop().expectExit(0);
        lab.retag("rewrite", "--writers-stopped");
        assertThat(lab.db().texts("SMEMBERS", Orders.newName(1, "index")))
                .containsExactly(Orders.newName(1, "a").toString());
        assertThat(lab.retag("status").text("next")).startsWith("retag forget ");
        lab.retag("forget");
        assertThat(lab.retag("status").json().path("forgotten").asBoolean()).isTrue();
    }
}
