package dev.retag.it.job;

import static dev.retag.it.job.Operator.FAST;
import static dev.retag.it.job.Operator.phase;
import static dev.retag.it.job.Operator.run;
import static dev.retag.it.job.Operator.throughGate;
import static dev.retag.it.lab.Db.command;
import static dev.retag.it.lab.Orders.newName;
import static dev.retag.it.lab.Orders.oldName;
import static org.assertj.core.api.Assertions.assertThat;

import dev.retag.client.names.Key;
import dev.retag.it.lab.Lab;
import dev.retag.it.lab.Oracle.Held;
import dev.retag.it.lab.Orders;
import dev.retag.it.lab.Outcome;
import dev.retag.it.lab.Workload;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The rules of docs/access.md are enough, and the check before a job asks for each of them. */
@Execution(ExecutionMode.CONCURRENT)
class SmallestAclIT {
    private static final int BIG = 8400;
    private static final String ACCEPT = "accept:\n  - unchecked: subscribers\n";

    @AutoClose
    final Lab lab = Lab.open();

    @Tag("every-server")
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aLiveMigrationWithBigKeysAndARollbackRunsUnderExactlyThoseRules(boolean recommended) {
        seed();
        lab.plan(Orders.PLAN + (recommended ? "" : ACCEPT));
        lab.logInAs("retag", "pw", AccessPage.JOB + " " + (recommended ? AccessPage.RECOMMENDED : ""));
        run(lab);
        Workload application = lab.gatedWorkload();
        lab.retag("cutover", throughGate());
        lab.db().call("RPUSH", newName("big", "list"), "since the cutover");
        lab.db().call("XACK", newName("big", "stream"), "audit", "2-0");
        Map<Key, Held> live = lab.oracle().contents(Orders.NEW_NAMES);
        live.keySet().removeIf(key -> key.toString().contains(":live-"));

        lab.retag("rollback", throughGate());
        assertThat(lab.db().text("LINDEX", oldName("big", "list"), -1)).isEqualTo("since the cutover");
        lab.retag("cutover", throughGate());
        lab.retag("migrate", throughGate());

        application.stop();
        application.expectUnder(Orders::newName);
        application.deleteKeys();
        lab.oracle().expect(live, Orders.NEW_NAMES);
        assertThat(lab.oracle().keys(Orders.OLD_NAMES)).isEmpty();
        lab.retag("forget");
        assertThat(lab.oracle().ownKeys()).isEmpty();
    }

    @Tag("every-server")
    @Test
    void theCommandsThatOnlyReadRunUnderTheReadingRules() {
        seed();
        lab.plan(Orders.PLAN + ACCEPT);
        long moving = lab.oracle().keys(Orders.OLD_NAMES).size();
        lab.logInAs("retag", "pw", AccessPage.READ + " ~* +dbsize");
        assertThat(lab.retag("analyze", FAST)
                        .json()
                        .required("tags")
                        .required(0)
                        .required("tag")
                        .asText())
                .isEqualTo("tenant:42");
        lab.logInAs("retag", "pw", AccessPage.KEYS + " " + AccessPage.READ);
        Outcome asReader = lab.retag("plan", FAST);
        assertThat(asReader.findings()).contains("missing-right");
        assertThat(asReader.text("summary")).contains("another user must run the job");
        assertThat(asReader.json().has("next")).isFalse();
        assertThat(lab.retag("plan", FAST).number("keys")).isEqualTo(moving);
        lab.logInAs("retag", "pw", AccessPage.JOB);
        lab.retag("run", FAST, "--copy-only");

        lab.logInAs("retag", "pw", AccessPage.KEYS + " " + AccessPage.READ);

        assertThat(lab.retag("verify", FAST).number("matched")).isEqualTo(moving);
        assertThat(phase(lab)).isEqualTo("copied");
    }

    @Tag("every-server")
    @Test
    void withoutAnyOneOfThoseCommandsItIsNamedBeforeAnythingIsWritten() {
        lab.seed(2);
        lab.plan(Orders.PLAN + ACCEPT);
        long writes = lab.total("persistence", "rdb_changes_since_last_save");
        List<String> required =
                List.of((AccessPage.READ + " " + AccessPage.WRITE).strip().split("\\s+"));
        List<String> unnamed = new ArrayList<>();

        for (String missing : required) {
            lab.logInAs(
                    "retag",
                    "pw",
                    required.stream()
                            .filter(rule -> !rule.equals(missing))
                            .collect(Collectors.joining(" ", AccessPage.KEYS + " ", "")));
            Outcome outcome = lab.attempt("run", FAST);
            String name = missing.substring(1).split("\\|", -1)[0];
            Outcome dryRun = lab.attempt("plan", FAST, "--traffic", "off");
            if (dryRun.exit() == 0 || !dryRun.out().matches("(?is).*\\b" + name + "\\b.*")) {
                unnamed.add("plan without " + missing + ": " + dryRun.out());
            }
            if (outcome.exit() != 1 || !outcome.text("error").matches("(?is).*\\b" + name + "\\b.*access\\.md.*")) {
                unnamed.add(missing + ": " + outcome.json().path("error"));
            }
            assertThat(lab.total("persistence", "rdb_changes_since_last_save"))
                    .as("writes without " + missing)
                    .isEqualTo(writes);
        }
        assertThat(unnamed).isEmpty();
    }

    /** Every type, and each also with enough elements to be moved in chunks. */
    private void seed() {
        lab.seed(20);
        lab.seedEveryType();
        List<String> elements =
                IntStream.range(0, BIG).mapToObj("%064d"::formatted).toList();
        List<List<?>> pairs = IntStream.range(0, BIG)
                .<List<?>>mapToObj(n -> List.of(n, elements.get(n)))
                .toList();
        Key stream = oldName("big", "stream");
        lab.db().call("SET", oldName("big", "string"), Operator.noise(1_200_000, 1), "EX", 86_400);
        lab.db().call("RPUSH", oldName("big", "list"), elements);
        lab.db().call("SADD", oldName("big", "set"), elements);
        lab.db().call("ZADD", oldName("big", "sorted"), pairs);
        lab.db().call("HSET", oldName("big", "hash"), pairs);
        if (Lab.hasFieldDeadlines()) {
            lab.db().call("HPEXPIRE", oldName("big", "hash"), 86_400_000, "FIELDS", 1, 7);
        }
        lab.db()
                .bulk(IntStream.rangeClosed(1, 120)
                        .mapToObj(n -> command("XADD", stream, n + "-0", "scan", Operator.noise(10_000, n))));
        lab.db().call("XGROUP", "CREATE", stream, "audit", 0);
        lab.db().call("XREADGROUP", "GROUP", "audit", "clerk", "COUNT", 5, "STREAMS", stream, ">");
        lab.db().call("XDEL", stream, "3-0");
    }
}
