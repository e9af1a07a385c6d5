package dev.retag.it.plan;

import static dev.retag.it.lab.Db.command;
import static dev.retag.it.lab.Orders.PLAN;
import static dev.retag.it.lab.Orders.newName;
import static dev.retag.it.lab.Orders.oldName;
import static dev.retag.it.plan.Reports.finding;
import static dev.retag.it.plan.Reports.texts;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.retag.client.names.Key;
import dev.retag.it.lab.Lab;
import dev.retag.it.lab.Orders;
import dev.retag.it.lab.Outcome;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class FindingsIT {
    @AutoClose
    final Lab lab = Lab.open();

    @Test
    void planAndRunBothRefuseAnUnsafePlanByNameAndWriteNothing() {
        lab.seed(20);
        lab.db().call("SET", Key.of("{tenant:42}:cart:1:head"), "cart");
        lab.db().call("SET", newName(999, "head"), "has no old name");
        long writes = lab.total("persistence", "rdb_changes_since_last_save");
        String carts = "  - from: '{tenant:42}:cart:<id>:<rest*>'\n    to: '%s:<rest>'\n";

        Map.of(
                        "tag-unchanged",
                        PLAN.replace("{tenant:42:order:<id>}", "{tenant:42}:o:<id>"),
                        "collision",
                        PLAN + carts.formatted("{tenant:42:order:<id>}"),
                        "chain",
                        PLAN + "  - from: '{tenant:42:order:<id>}:<rest*>'\n    to: '{<id>}:<rest>'\n",
                        "no-match",
                        PLAN.replace("tenant:42", "tenant:24"),
                        "target-exists",
                        PLAN)
                .forEach((code, plan) -> {
                    lab.plan(plan);
                    assertThat(lab.attempt("plan").expectExit(3).findings()).contains(code);
                    assertThat(lab.attempt("run").expectExit(3).said()).contains(code);
                });

        assertThat(lab.total("persistence", "rdb_changes_since_last_save")).isEqualTo(writes);
    }

    @Test
    void anAcceptedFindingIsStillShownAndItsKeysAreNotForecastTwice() {
        lab.seed(20);
        lab.db().call("SET", newName(1, "note"), "already there");
        lab.plan(PLAN + "accept: [target-exists]\n");

        Outcome plan = lab.retag("plan");

        assertThat(finding(plan, "target-exists").required("stops").asBoolean()).isFalse();
        assertThat(plan.json().required("nodes").findValues("keys_after").stream()
                        .mapToLong(JsonNode::asLong)
                        .sum())
                .isEqualTo(80);
    }

    @Test
    void onlyKeysOfTheSourceTagThatNoPatternNamesAreUnmatched() {
        lab.seed(5);
        for (String name : new String[] {"{tenant:42}:config", "lock:{tenant:42}", "{tenant:42}:x", "{a}{tenant:42}"}) {
            lab.db().call("SET", Key.of(name), 1);
        }
        lab.plan(PLAN + "keep: ['{tenant:42}:config']\n");

        Outcome plan = lab.retag("plan");

        assertThat(texts(finding(plan, "unmatched").required("examples")))
                .map(example -> example.split(" ", 2)[0])
                .containsExactlyInAnyOrder("lock:{tenant:42}", "{tenant:42}:x");
        assertThat(plan.number("kept_keys")).isEqualTo(1);
    }

    @Test
    void storedNamesAreFoundInCompressedAndBigValuesAndOutsideTheTagOnRequest() {
        lab.seed(5);
        lab.db().call("SET", oldName(1, "json"), "padding ".repeat(200) + "{\"next\":\"" + oldName(2, "head") + "\"}");
        Key index = Key.of("{tenant:42}:index");
        lab.db().bulk(IntStream.range(0, 20_000).mapToObj(i -> command("SADD", index, "an ordinary member " + i)));
        lab.db().call("SADD", index, oldName(3, "head"));
        lab.db().call("SET", Key.of("{tenant:42}:harmless"), index);
        lab.db().call("RPUSH", Key.of("elsewhere"), oldName(4, "head"));

        JsonNode inTag = finding(
                lab.attempt("plan", "--references", "source-tags", "--full-speed")
                        .expectExit(3),
                "stored-reference");
        JsonNode anywhere = finding(
                lab.attempt("plan", "--references", "all", "--full-speed").expectExit(3), "stored-reference");

        assertThat(texts(inTag.required("examples")))
                .map(example -> example.split(" ", 2)[0])
                .containsExactlyInAnyOrder(oldName(1, "json").toString(), index.toString());
        assertThat(inTag.toString()).doesNotContain("padding", "ordinary");
        assertThat(anywhere.required("count").asLong()).isEqualTo(3);
    }

    @Test
    void aRuleThatMovesEverythingToOneNewTagIsStillSkewed() {
        lab.db().bulk(IntStream.range(0, 6).mapToObj(i -> command("SET", oldName(i, "blob"), new byte[1 << 20])));
        lab.plan(PLAN.replace("{tenant:42:order:<id>}", "{orders}:<id>"));

        Outcome plan = lab.retag("plan", "--full-speed");

        assertThat(plan.findings()).containsExactly("big-key", "still-skewed");
        assertThat(finding(plan, "still-skewed").required("examples").get(0).asText())
                .startsWith("{orders} gets 6 keys");
    }

    @Test
    void aFullSourceHasNoRoomForOneWaveAndTheFixNamesANumberThatFits() {
        lab.db().bulk(IntStream.range(0, 6000).mapToObj(i -> command("SET", oldName(i, "doc"), new byte[2000])));
        long used = Long.parseLong(lab.db().home(Orders.TAG).info("memory", "used_memory"));
        lab.configure("maxmemory", used + (3 << 20));

        Outcome refused = lab.attempt("plan", "--full-speed").expectExit(3);

        assertThat(finding(refused, "no-room").required("fix").asText()).contains("--waves 2");
        assertThat(texts(finding(refused, "no-room").required("examples")))
                .singleElement()
                .asString()
                .startsWith(lab.db().home(Orders.TAG).address());
        assertThat(lab.attempt("run").expectExit(3).said()).contains("no-room");
        assertThat(lab.retag("plan", "--waves", 2, "--full-speed").findings()).isEmpty();
        lab.retag("migrate", "--waves", 2, "--writers-stopped", "--full-speed");
        assertThat(lab.copies()).isEqualTo(6000);
    }

    @Test
    void aJobUnderWayIsNotMistakenForAFault() {
        lab.seed(300);
        JsonNode keysAfter = lab.retag("plan").json().required("nodes");

        lab.retag("run", "--waves", 2, "--full-speed");
        Outcome synced = lab.retag("plan");
        lab.retag("cutover", "--writers-stopped", "--full-speed");
        Outcome half = lab.retag("plan");
        lab.retag("migrate", "--writers-stopped", "--full-speed");
        Outcome done = lab.retag("plan");

        assertThat(synced.text("phase")).isEqualTo("synced");
        assertThat(synced.number("keys")).isEqualTo(1200);
        assertThat(half.number("keys")).isBetween(500L, 700L);
        assertThat(done.number("keys")).isZero();
        for (Outcome plan : new Outcome[] {synced, half, done}) {
            assertThat(plan.findings()).isEmpty();
            for (int node = 0; node < 3; node++) {
                long first = keysAfter.get(node).required("keys_after").asLong();
                assertThat(plan.json().at("/nodes/" + node + "/keys_after").asLong())
                        .isBetween(first, first + 10);
            }
        }
    }
}
