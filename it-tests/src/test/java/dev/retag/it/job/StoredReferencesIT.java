package dev.retag.it.job;

import static dev.retag.it.job.Operator.FAST;
import static dev.retag.it.job.Operator.STOPPED;
import static dev.retag.it.job.Operator.cutOver;
import static dev.retag.it.job.Operator.phase;
import static dev.retag.it.job.Operator.run;
import static dev.retag.it.lab.Orders.oldName;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.retag.client.names.Key;
import dev.retag.it.lab.Db;
import dev.retag.it.lab.Lab;
import dev.retag.it.lab.Orders;
import dev.retag.it.lab.Outcome;
import dev.retag.it.lab.Run;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A value that holds an old name would verify and still break the application, so it stops the cutover. */
class StoredReferencesIT {
    @AutoClose
    final Lab lab = Lab.open();

    @BeforeEach
    void seed() {
        lab.seed(20);
    }

    @ParameterizedTest
    @ValueSource(strings = {"{tenant:42}:order:1:related", "{tenant:42}:open-orders"})
    void inAKeyThatMovesOrStaysItRefusesTheCutoverUntilAccepted(String holder) {
        lab.db().call("SADD", Key.of(holder), "{\"see\":\"" + oldName(5, "head") + "\"}");
        assertThat(lab.attempt("run", FAST).expectExit(3).findings()).contains("stored-reference");

        assertThat(lab.attempt("cutover", STOPPED, FAST).expectExit(3).said()).contains("stored-reference", holder);
        assertThat(phase(lab)).isEqualTo("synced");

        lab.plan(Orders.PLAN + "accept: [stored-reference]\n");
        assertThat(cutOver(lab).text("phase")).isEqualTo("switched");
    }

    @ParameterizedTest
    @ValueSource(strings = {"{tenant:42}:order:1:related", "{tenant:42}:open-orders"})
    void oneThatAppearsUnderAFollowerRefusesTheCutoverUntilItGoes(String holder) {
        Run follower = lab.follow(FAST);
        lab.db().call("SADD", Key.of(holder), oldName(5, "head"));
        assertThat(lab.attempt("cutover", STOPPED).expectExit(3).findings()).contains("stored-reference");

        lab.db().call("DEL", Key.of(holder));
        cutOver(lab);

        follower.await().expectExit(0);
    }

    @Test
    void aFollowerThatAcceptedThemDoesNotSwitchForAPlanThatDoesNot() {
        lab.db().call("SADD", oldName(1, "related"), oldName(5, "head"));
        lab.plan(Orders.PLAN + "accept: [stored-reference]\n");
        lab.follow(FAST);
        lab.plan(Orders.PLAN);

        assertThat(lab.attempt("cutover", STOPPED).expectExit(3).said()).contains("stored-reference");
    }

    @Test
    void aKeysOwnNameIsNoReferenceAndAnAcceptedCaseHidesNoOtherInTheSameValue() {
        lab.db().call("SET", oldName(1, "self"), "I am " + oldName(1, "self"));
        run(lab);

        for (String holder : List.of("{tenant:42}:order:1:self", "{tenant:42}:log")) {
            lab.db().call("SET", Key.of(holder), "see " + oldName(1, "self") + " and " + oldName(5, "head"));
        }
        String accept = "accept:\n";
        for (int round = 0; round < 2; round++) {
            Outcome refused = lab.attempt("cutover", STOPPED, FAST).expectExit(3);
            for (JsonNode line : refused.json().at("/findings/0/accept")) {
                accept += "  " + line.asText() + "\n";
            }
            lab.plan(Orders.PLAN + accept);
        }

        assertThat(accept.lines())
                .hasSize(4)
                .contains("  - stored-reference: \"{tenant:42}:log holds {tenant:42}:order:<id>:head\"");
        lab.retag("plan");
        assertThat(cutOver(lab).text("phase")).isEqualTo("switched");
    }

    @Test
    void oneOutsideTheSourceTagCountsWhenEveryKeyIsSearched() {
        lab.db().call("RPUSH", Key.of("work-queue"), oldName(5, "head"));
        assertThat(lab.attempt("run", FAST).expectExit(3).said()).contains("work-queue");
        assertThat(lab.copies()).isZero();
        lab.retag("run", FAST, "--references", "source-tags");

        for (String scope : List.of("sample", "all")) {
            assertThat(lab.attempt("cutover", STOPPED, FAST, "--references", scope)
                            .expectExit(3)
                            .said())
                    .contains("work-queue");
        }
        lab.retag("cutover", STOPPED, FAST, "--references", "source-tags");
        lab.db().call("RPUSH", Key.of("work-queue"), Orders.newName(5, "head"));
        assertThat(lab.attempt("rollback", STOPPED, FAST).expectExit(3).findings())
                .contains("dangling-name");
    }

    @Test
    void oneIndexIsFoundAmongMoreKeysThanTheBudgetAndWhatWasLeftIsCounted() {
        lab.db().bulk(IntStream.range(0, 30_000).mapToObj(n -> Db.command("SET", "cache:" + n, n)));
        lab.db().call("RPUSH", Key.of("open"), Collections.nCopies(30_000, oldName(5, "head")));

        Outcome plan = lab.attempt("plan", FAST).expectExit(3);

        assertThat(plan.findings()).contains("stored-reference", "partly-searched");
        assertThat(plan.out()).contains("open holds", "Of 30,001 keys outside the source tags");
    }

    @Test
    void oneInALaterWaveRefusesTheFirstWavesCutover() {
        lab.retag("run", FAST, "--waves", 4);
        Key first = lab.oracle().keys(Orders.OLD_NAMES).stream()
                .filter(this::isCopied)
                .findFirst()
                .orElseThrow();
        Key later = lab.oracle().keys("{tenant:42}:*:items").stream()
                .filter(key -> !isCopied(key))
                .findFirst()
                .orElseThrow();
        lab.retag("abort", FAST);
        lab.db().call("RPUSH", later, first);

        assertThat(lab.attempt("migrate", STOPPED, FAST, "--waves", 4)
                        .expectExit(3)
                        .said())
                .contains(later.toString());
        assertThat(lab.retag("status").number("switched_slots")).isZero();
    }

    private boolean isCopied(Key key) {
        return lab.db().number("EXISTS", Orders.renamed(key)) == 1;
    }
}
