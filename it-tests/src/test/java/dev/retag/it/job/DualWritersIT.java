package dev.retag.it.job;

import static dev.retag.it.job.Operator.FAST;
import static dev.retag.it.job.Operator.conflicts;
import static dev.retag.it.job.Operator.cutOver;
import static dev.retag.it.job.Operator.migrate;
import static dev.retag.it.job.Operator.run;
import static dev.retag.it.lab.Orders.newName;
import static dev.retag.it.lab.Orders.oldName;
import static org.assertj.core.api.Assertions.assertThat;

import dev.retag.client.names.Key;
import dev.retag.it.lab.Lab;
import dev.retag.it.lab.Oracle.Held;
import dev.retag.it.lab.Orders;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** An application that already writes both names. */
class DualWritersIT {
    @AutoClose
    final Lab lab = Lab.open();

    @BeforeEach
    void writeBothNames() {
        lab.seed(20);
        lab.db().call("SET", oldName(1, "state"), "paid");
        lab.db().call("SET", newName(1, "state"), "paid");
        lab.db().call("SET", oldName(2, "token"), "t", "PXAT", 4_000_000_000_000L);
        lab.db().call("SET", newName(2, "token"), "t", "PXAT", 4_000_000_000_003L);
        lab.plan(Orders.PLAN + "accept: [target-exists]\n");
    }

    @Test
    void equalKeysAreAdoptedOnlyIfThePlanAcceptsThem() {
        Map<Key, Held> before = lab.oracle().contents(Orders.OLD_NAMES);
        assertThat(lab.attempt("verify").expectExit(4).number("matched")).isEqualTo(2);
        lab.plan(Orders.PLAN);
        assertThat(lab.attempt("run").expectExit(3).findings()).contains("target-exists");

        lab.plan(Orders.PLAN + "accept: [target-exists]\n");
        migrate(lab);

        lab.oracle().expectMoved(before);
    }

    @Test
    void aKeyThatDiffersIsAConflict() {
        lab.db().call("SET", newName(1, "state"), "refunded");

        assertThat(conflicts(lab.attempt("run", FAST).expectExit(4))).containsExactly(oldName(1, "state"));
        assertThat(lab.db().text("GET", newName(1, "state"))).isEqualTo("refunded");
    }

    @Test
    void writesToBothNamesAfterTheCopyAndAfterTheCutoverAreNoConflict() {
        run(lab);
        pushToBoth("before");
        cutOver(lab);
        pushToBoth("after");

        assertThat(lab.retag("cleanup", FAST).text("phase")).isEqualTo("done");
        assertThat(lab.db().texts("LRANGE", newName(3, "items"), 3, -1)).containsExactly("before", "after");
    }

    @Test
    void anAbortLeavesTheNamesThatTheApplicationMade() {
        run(lab);

        lab.retag("abort", FAST);

        assertThat(lab.oracle().keys(Orders.NEW_NAMES)).containsExactly(newName(1, "state"), newName(2, "token"));
    }

    private void pushToBoth(String item) {
        lab.db().call("RPUSH", oldName(3, "items"), item);
        lab.db().call("RPUSH", newName(3, "items"), item);
    }
}
