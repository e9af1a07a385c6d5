package dev.retag.it.job;

import static dev.retag.it.job.Operator.FAST;
import static dev.retag.it.job.Operator.STOPPED;
import static dev.retag.it.job.Operator.migrate;
import static dev.retag.it.job.Operator.run;
import static dev.retag.it.lab.Orders.oldName;
import static org.assertj.core.api.Assertions.assertThat;

import dev.retag.client.names.Key;
import dev.retag.it.lab.Lab;
import dev.retag.it.lab.Oracle;
import dev.retag.it.lab.Orders;
import dev.retag.it.lab.Outcome;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Two jobs on one cluster. */
class OverlapIT {
    private static final String SECOND = Orders.PLAN.replace(Orders.JOB, "second") + "accept: [target-exists]\n";

    @AutoClose
    final Lab lab = Lab.open();

    Map<Key, Oracle.Held> before;

    @BeforeEach
    void copy() {
        lab.seed(20);
        before = lab.oracle().contents();
        run(lab);
    }

    @Test
    void aSecondJobOverTheSameKeysIsRefusedByNameUntilTheFirstIsAborted() {
        lab.plan(SECOND);
        for (String verb : List.of("plan", "init", "run")) {
            Outcome refusal = lab.attempt(verb).expectExit(3);
            assertThat(refusal.findings()).contains("overlap");
            assertThat(refusal.said()).contains("job " + Orders.JOB);
        }

        lab.plan(Orders.PLAN);
        lab.retag("abort", FAST);
        lab.plan(SECOND);
        migrate(lab);
        lab.oracle().expectMoved(before);
    }

    @Test
    void aJobOverOtherKeysOfTheSameTagRunsBesideIt() {
        lab.db().call("SET", Key.of("{tenant:42}:cart:1:lines"), "x");
        lab.plan(Orders.PLAN.replace(Orders.JOB, "carts").replace("order", "cart"));
        migrate(lab);

        lab.plan(Orders.PLAN);
        lab.db().call("DEL", oldName(1, "head"));
        migrate(lab);

        assertThat(lab.oracle().keys("{tenant:42:*")).hasSize(before.size());
    }

    @Test
    void ifASecondJobSlippedThroughTheFirstDeletesNoneOfItsKeys() {
        evictTheListsOfJobs();
        lab.plan(SECOND);
        migrate(lab);

        lab.plan(Orders.PLAN);
        lab.attempt("migrate", STOPPED).expectExit(3);
        evictTheListsOfJobs();
        assertThat(lab.attempt("run").expectExit(3).text("error")).contains("overlap", "second");
        lab.attempt("abort").expectExit(3);
        lab.oracle().expectMoved(before);

        lab.plan(SECOND);
        assertThat(lab.attempt("forget").expectExit(3).text("error")).contains(Orders.JOB);
        lab.plan(Orders.PLAN);
        assertThat(lab.retag("abort").said()).contains("The copies were left");
        lab.oracle().expectMoved(before);
    }

    private void evictTheListsOfJobs() {
        lab.faults().evict("retag:jobs");
        lab.faults().evict("retag:*:catalogue");
    }
}
