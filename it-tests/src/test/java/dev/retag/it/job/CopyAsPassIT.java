package dev.retag.it.job;

import static dev.retag.it.job.Operator.FAST;
import static dev.retag.it.job.Operator.STOPPED;
import static dev.retag.it.job.Operator.conflicts;
import static dev.retag.it.job.Operator.expectCopied;
import static dev.retag.it.job.Operator.orderOn;
import static dev.retag.it.job.Operator.run;
import static dev.retag.it.lab.Db.command;
import static dev.retag.it.lab.Orders.newName;
import static dev.retag.it.lab.Orders.oldName;
import static org.assertj.core.api.Assertions.assertThat;

import dev.retag.client.names.Key;
import dev.retag.client.names.SlotSet;
import dev.retag.it.lab.Lab;
import dev.retag.it.lab.Orders;
import dev.retag.it.lab.Outcome;
import dev.retag.it.lab.Run;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** With no rate given, a wave's first copy runs under the change feed and is its verifying pass too. */
@Execution(ExecutionMode.CONCURRENT)
class CopyAsPassIT {
    @AutoClose
    final Lab lab = Lab.open();

    @Test
    @Tag("every-server")
    void eachNameIsReadOnce() {
        lab.seed(500);
        long before = lab.calls("dump");

        Outcome report = run(lab);

        assertThat(lab.calls("dump") - before).isEqualTo(2 * 2000);
        assertThat(report.number("copied")).isEqualTo(2000);
        assertThat(report.number("verified")).isEqualTo(2000);
        assertThat(report.text("phase")).isEqualTo("synced");
        expectCopied(lab);
    }

    @Test
    void underARateTheCopyComesFirstAndThePassAfterIt() {
        lab.seed(500);
        long before = lab.calls("dump");

        assertThat(lab.retag("run", "--keys-per-second", 100_000).number("verified"))
                .isEqualTo(2000);

        assertThat(lab.calls("dump") - before).isEqualTo(3 * 2000);
    }

    @Test
    void newNamesWithNoOldOneAreConflictsOnTheSourceNodeAndOnAnyOther() {
        SlotSet sourceNode = lab.connect()
                .topology()
                .slotsBeside(SlotSet.of(Key.of(Orders.TAG).slot()));
        int near = orderOn(sourceNode);
        int far = orderOn(SlotSet.ALL.minus(sourceNode));
        lab.seed(20);
        lab.db().call("SET", newName(near, "stray"), "theirs");
        lab.db().call("SET", newName(far, "stray"), "theirs");
        lab.plan(Orders.PLAN + "accept: [target-exists]\n");

        for (String pass : List.of("beside the copy", "by itself")) {
            assertThat(conflicts(lab.attempt("run", FAST).expectExit(4)))
                    .as(pass)
                    .containsExactlyInAnyOrder(oldName(near, "stray"), oldName(far, "stray"));
        }
    }

    @Test
    void aStoredReferenceIsFoundAmongMoreStayingKeysThanThePassRemembers() {
        lab.seed(20);
        String padding = "x".repeat(2000);
        lab.db()
                .bulk(IntStream.range(0, 3000)
                        .mapToObj(n -> command("SET", Key.of(Orders.TAG + padding + n), oldName(5, "head"))));

        Outcome report = lab.attempt("run", "--full-speed").expectExit(3);

        assertThat(report.json().findParents("code"))
                .filteredOn(finding -> finding.required("code").asText().equals("stored-reference"))
                .singleElement()
                .satisfies(finding ->
                        assertThat(finding.required("count").asLong()).isEqualTo(3000));
    }

    /** The feed hands a changed key over before the copy comes to it. */
    @Test
    void aCopyThatWasMadeOutOfTurnAndThenDeletedIsAConflictAndIsNotMadeAgain() {
        int orders = 10_000;
        lab.seed(orders);
        Run runner = lab.start("run");
        runner.until("the copy to start", () -> lab.db().number("EXISTS", Orders.GATE) == 1 && lab.copies() > 0);
        lab.retag("throttle", "--keys-per-second", 30);
        runner.until("the limit to apply", () -> lab.retag("status").said().contains("the limit of 30"));
        int late = IntStream.range(0, orders)
                .filter(order -> lab.db().number("EXISTS", newName(order, "items")) == 0)
                .findFirst()
                .orElseThrow();

        lab.db().call("RPUSH", oldName(late, "items"), "changed");
        runner.until("its copy", () -> lab.db().number("EXISTS", newName(late, "items")) == 1);
        lab.db().call("DEL", newName(late, "items"));
        lab.retag("throttle", FAST);

        assertThat(conflicts(runner.await().expectExit(4))).containsExactly(oldName(late, "items"));
        assertThat(lab.db().number("EXISTS", newName(late, "items"))).isZero();
        lab.attempt("cutover", STOPPED, FAST).expectExit(4);
    }
}
