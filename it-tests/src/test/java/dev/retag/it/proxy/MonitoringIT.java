package dev.retag.it.proxy;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.retag.client.names.Key;
import dev.retag.it.lab.Lab;
import dev.retag.it.lab.Orders;
import dev.retag.redis.split.FailedOperation;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** What an operator sees of a proxy's work and of its errors. */
class MonitoringIT {
    private static final Key ONE = Orders.oldName(1, "n");
    private static final Key TWO = Orders.oldName(2, "n");
    private static final String BUILDS_A_NAME = "return redis.call('GET', ARGV[1] .. ':note')";

    @AutoClose
    final Lab lab = Lab.open();

    static URI metricsAt(Served proxy) {
        Pattern said = Pattern.compile("Metrics are at (\\S+)\n");
        proxy.command()
                .until("the metrics", () -> said.matcher(proxy.command().said()).find());
        String url = said.matcher(proxy.command().said())
                .results()
                .findFirst()
                .orElseThrow()
                .group(1);
        return URI.create(url);
    }

    static String scrape(Served proxy) throws IOException {
        try (InputStream in = metricsAt(proxy).toURL().openStream()) {
            return new String(in.readAllBytes(), UTF_8);
        }
    }

    @Test
    void anOperationThatASwitchHasBrokenShowsInTheMetricsTheLogAndTheStatus() throws IOException {
        lab.seed(3);
        lab.retag("migrate", "--writers-stopped", "--full-speed");
        Served proxy = Served.start(lab, "--metrics-listen", 0);
        Wire client = proxy.connect();
        client.call("CLIENT", "SETNAME", "billing");

        for (int i = 0; i < 3; i++) {
            client.call("MULTI");
            client.call("SET", ONE, "secret");
            client.call("INCR", TWO);
            assertThat(client.call("EXEC")).contains("CROSSSLOT");
        }
        assertThat(client.call("EVAL", BUILDS_A_NAME, 1, ONE, "{tenant:42}:order:2"))
                .contains("CROSSSLOT");
        client.call("MULTI");
        client.call("EVAL", BUILDS_A_NAME, 1, ONE, "{tenant:42}:order:2");
        assertThat(client.call("EXEC")).contains("CROSSSLOT");
        assertThat(client.call("RENAME", "never", "together")).contains("CROSSSLOT");
        assertThat(client.call("GET", Orders.oldName(1, "items"))).contains("WRONGTYPE");

        String transaction = "MULTI SET INCR {tenant:42}:order:<id>:n";
        proxy.command()
                .until(
                        "the errors to be stored",
                        () -> lab.db().texts("HKEYS", FailedOperation.HASH).size() == 4);
        for (String status : List.of(
                lab.cli("status", lab.plan(), "--url", lab.url()).said(),
                lab.cli("status", "--url", lab.url()).said())) {
            assertThat(status)
                    .contains("cross-slot", transaction, "3 errors in job tenant-42", "127.0.0.1 named billing")
                    .containsPattern("  EVALSHA \\w{8} \\S+:<id>:n \\S+:<id>:note")
                    .contains("MULTI EVALSHA")
                    .doesNotContain("secret", "RENAME");
        }
        assertThat(lab.retag("status").said()).contains("\"failed_operations\":[{\"code\":\"cross-slot\"");
        assertThat(proxy.command().said()).containsOnlyOnce(transaction).doesNotContain("secret");
        assertThat(scrape(proxy))
                .contains(
                        "retag_proxy_cross_slot_total{retag_job=\"tenant-42\"} 5.0",
                        "retag_proxy_error_replies_total{code=\"WRONGTYPE\"} 1.0",
                        "retag_proxy_job_operations_total{retag_job=\"tenant-42\"} 3.0",
                        "retag_proxy_latency_seconds_count{kind=\"read\"} 1")
                .containsPattern("retag_proxy_node_operations_total\\{node=\"127.0.0.1:\\d+\"} 3.0");
        for (String file : List.of("dashboard.json", "alerts.yaml")) {
            assertThat(metricsIn(Files.readString(Path.of("../runbooks/monitoring", file))))
                    .isNotEmpty()
                    .isSubsetOf(metricsIn(scrape(proxy)));
        }
    }

    private static List<String> metricsIn(String text) {
        return Pattern.compile("retag_proxy_\\w+")
                .matcher(text)
                .results()
                .map(MatchResult::group)
                .toList();
    }

    @Test
    void theStoreAddsUpAndKeepsTheLatestHundredAndLeavesAnotherVersionAlone() {
        for (int i = 0; i <= 120; i++) {
            store(new FailedOperation("job", "MSET " + Math.min(i, 119), "client", 2, 1000 + i, 1000 + i));
        }
        assertThat(lab.db().texts("HKEYS", FailedOperation.HASH)).hasSize(101).contains("job MSET 20");
        assertThat(lab.db().texts("HMGET", FailedOperation.HASH, "job MSET 119").get(0))
                .contains("\"errors\":4", "\"first\":1119", "\"last\":1120");

        lab.db().call("HSET", FailedOperation.HASH, "version", 2);
        store(new FailedOperation("job", "SUNION", "client", 1, 2000, 2000));
        assertThat(lab.db().texts("HKEYS", FailedOperation.HASH)).doesNotContain("job SUNION");
    }

    private void store(FailedOperation failed) {
        lab.db()
                .home(FailedOperation.HASH)
                .call("EVAL", FailedOperation.SCRIPT, 1, FailedOperation.HASH, 600_000, failed.field(), failed.value());
    }
}
