package dev.retag.it.analyze;

import static dev.retag.it.lab.Db.command;
import static org.assertj.core.api.Assertions.assertThat;

import dev.retag.client.names.Key;
import dev.retag.it.lab.Lab;
import dev.retag.it.lab.LabNode;
import dev.retag.it.lab.Orders;
import dev.retag.it.lab.Outcome;
import dev.retag.it.lab.Run;
import dev.retag.it.lab.Waits;
import dev.retag.it.proxy.Served;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.UUID;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

@Execution(ExecutionMode.CONCURRENT)
class SuggestIT {
    @AutoClose
    final Lab lab = Lab.open();

    private final List<Object[]> writes = new ArrayList<>();

    @BeforeEach
    void startWithoutAPlan() throws IOException {
        Files.delete(lab.plan());
    }

    @Test
    @Tag("every-server")
    void theDraftForAMessyKeyspaceRunsUneditedAndKeepsEachEntityInOneSlot() {
        seedMess();

        lab.retag("analyze", "--suggest", lab.plan());
        lab.retag("migrate", "--writers-stopped");

        List<Key> names = lab.oracle().keys("*");
        List<Object> entities = lab.db().bulk(names.stream().map(name -> command("GET", name)));
        Map<Key, Set<Integer>> slots = new HashMap<>();
        for (int i = 0; i < names.size(); i++) {
            slots.computeIfAbsent(Key.of((byte[]) entities.get(i)), entity -> new HashSet<>())
                    .add(names.get(i).slot());
        }
        assertThat(names).hasSameSizeAs(writes);
        assertThat(slots)
                .allSatisfy((entity, its) -> assertThat(its).as("%s", entity).hasSize(1));
        assertThat(lab.oracle().keys("*{tenant:42}*"))
                .map(Key::toString)
                .containsExactlyInAnyOrder("{tenant:42}", "{tenant:42}:config", "{tenant:42}:order:sequence");
        assertThat(lab.retag("analyze", "--max-skew", 1.2).findings()).isEmpty();
    }

    @Test
    void withTrafficTheDraftBreaksNoneOfIt() throws IOException {
        lab.seed(300);
        lab.db().bulk(IntStream.range(0, 200).mapToObj(n -> command("SET", "{tenant:42}:stock:" + n, n)));
        Path log = Files.writeString(lab.dir().resolve("monitor.txt"), """
                OK
                1700000000.000001 [0 127.0.0.1:50001] "SUNION" "{tenant:42}:stock:1" "{tenant:42}:stock:2"
                1700000000.000002 [0 127.0.0.1:50001] "MULTI"
                1700000000.000003 [0 127.0.0.1:50001] "HGET" "{tenant:42}:order:1:head" "id"
                1700000000.000004 [0 127.0.0.1:50001] "LLEN" "{tenant:42}:order:1:items"
                1700000000.000005 [0 127.0.0.1:50001] "EXEC"
                1700000000.000006 [0 127.0.0.1:50001] "GET" "{tenant:7}:config"
                """);
        lab.retag("analyze", "--suggest", lab.plan());
        assertThat(lab.attempt("plan", "--monitor-log", log).findings()).contains("cross-slot");

        Outcome analysis = lab.retag("analyze", "--suggest", lab.plan(), "--monitor-log", log);

        assertThat(analysis.json().at("/traffic/tags"))
                .map(tag -> tag.get("tag").asText() + " " + tag.get("commands"))
                .containsExactly("tenant:42 3", "tenant:7 1");
        assertThat(lab.retag("plan", "--monitor-log", log).number("keys")).isEqualTo(1200);
    }

    @Test
    void aTagThatOperationsTieGetsItsBlockersAndANextStepThatDraftsTheirCure() throws IOException {
        lab.seed(300);
        Path log = Files.writeString(lab.dir().resolve("monitor.txt"), """
                1700000000.000001 [0 10.0.0.7:1] "EVAL" "redis.call('INCR', KEYS[1]) redis.call('SET', KEYS[2], 'secret')" "2" "{tenant:42}:sum" "{tenant:42}:order:1:head"
                1700000000.000002 [0 10.0.0.7:1] "MSET" "{tenant:42}:order:1:note" "a" "{tenant:42}:order:1:items" "b" "{tenant:42}:order:1:bids" "b" "{tenant:42}:sum" "c"
                """);
        Path page = lab.dir().resolve("page.html");

        Outcome strict = lab.retag("analyze", "--suggest", lab.plan(), "--monitor-log", log, "--html", page);

        assertThat(strict.json().required("blockers")).hasSize(2).allSatisfy(blocker -> {
            assertThat(blocker.required("clients").toString()).contains("10.0.0.7");
            assertThat(blocker.required("independent").toString()).isEqualTo("[\"{tenant:42}:sum\"]");
        });
        assertThat(strict.text("next")).contains("--relax");
        assertThat(page)
                .content()
                .contains("tie keys together", "What can be split", "KEYS[1]")
                .doesNotContain("secret");

        lab.retag("analyze", "--suggest", lab.plan(), "--monitor-log", log, "--relax");

        assertThat(lab.attempt("plan", "--monitor-log", log).expectExit(3).out())
                .contains("only retag proxy can run it");
        lab.retag("init");
        Served.start(lab);
        assertThat(lab.retag("plan", "--monitor-log", log).findings()).contains("needs-proxy");
    }

    @Test
    void aTagThatIsBusyAndNotBigIsFoundWithNoOptionAndItsCommandsAreForecast() {
        lab.env().remove("RETAG_TRAFFIC");
        lab.db()
                .bulk(IntStream.range(0, 6000)
                        .mapToObj(n -> command("SET", n < 60 ? "{hot}:user:" + n : "cold:" + n, n)));
        LabNode node = lab.newDb().home("{hot}");
        List<Object[]> reads = IntStream.range(0, 6000)
                .mapToObj(n -> command("GET", "{hot}:user:" + n % 60))
                .toList();
        Waits.until("the node's own rate to show the load", () -> {
            node.pipeline(reads);
            return lab.total("stats", "instantaneous_ops_per_sec")
                    < 1.2 * Long.parseLong(node.info("stats", "instantaneous_ops_per_sec"));
        });

        List<Outcome> outcomes = new ArrayList<>();
        for (Object[] flags :
                List.of(command("analyze", "--suggest", lab.plan()), command("plan", "--traffic", "300ms"))) {
            Run run = lab.start((String) flags[0], flags[1], flags[2]);
            while (run.isRunning()) {
                node.pipeline(reads);
            }
            outcomes.add(run.await().expectExit(0));
        }

        assertThat(outcomes.get(0).findings()).containsExactly("busy-tag");
        assertThat(outcomes.get(1).json().required("nodes"))
                .filteredOn(each -> each.required("address").asText().equals(node.address()))
                .singleElement()
                .satisfies(hot -> assertThat(hot.required("commands_after").asDouble()
                                / hot.required("commands_before").asDouble())
                        .isBetween(0.1, 0.6));
    }

    @Test
    void neitherAnEditedFileNorThePlanOfAStartedJobIsReplaced() throws IOException {
        lab.seed(100);
        lab.retag("analyze", "--suggest", lab.plan());
        String draft = Files.readString(lab.plan());
        lab.retag("run", "--copy-only");

        assertThat(lab.attempt("analyze", "--suggest", lab.plan()).expectExit(2).said())
                .contains("has been started");
        assertThat(lab.plan()).hasContent(draft);

        lab.plan(Orders.PLAN);
        assertThat(lab.attempt("analyze", "--suggest", lab.plan()).expectExit(2).said())
                .contains("not an unedited draft");
        assertThat(lab.plan()).hasContent(Orders.PLAN);
    }

    /** Each key's value names the entity that it belongs to. */
    private void seedMess() {
        Random random = new Random(4);
        for (int n = 0; n < 400; n++) {
            String order = switch (n % 4) {
                case 0 -> String.valueOf(n);
                case 1 -> new UUID(random.nextLong(), random.nextLong()).toString();
                case 2 -> Long.toHexString(random.nextLong());
                default -> "ORD-" + n;
            };
            entity(
                    "order " + order,
                    "{tenant:42}:order:" + order,
                    "{tenant:42}:order:" + order + ":items",
                    "{tenant:42}:order:" + order + ":line:" + random.nextInt(9),
                    "{tenant:42}:order:" + order + ":\\xff\\xfe\\x00\\n",
                    "{tenant:42}:totals:order:" + order);
            if (n % 40 == 0) {
                entity("order " + order, "redisson__timeout__set:{tenant:42}:order:" + order);
            }
            String user = "user" + Integer.toString(n, 36) + "@example.com";
            entity(user, "{tenant:42}:user:" + user + ":profile", "{tenant:42}:user:" + user + ":caf\\xc3\\xa9");
            entity("blob " + n, "{tenant:42}:\\x06\\x16'<b>\\\\:" + n, "{tenant:42}/files/" + n + "/meta");
            entity("plain " + n, "plain:" + n);
        }
        entity("tenant", "{tenant:42}", "{tenant:42}:config", "{tenant:42}:order:sequence");
        entity("another tenant", "{tenant:421}:order:1", "{tenant:421}:order:2");
        lab.db().bulk(writes.stream());
    }

    private void entity(String entity, String... names) {
        for (String name : names) {
            writes.add(command("SET", Key.parse(name), entity));
        }
    }
}
