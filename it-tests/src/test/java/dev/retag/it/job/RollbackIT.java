package dev.retag.it.job;

import static dev.retag.it.job.Operator.FAST;
import static dev.retag.it.job.Operator.STOPPED;
import static dev.retag.it.job.Operator.conflicts;
import static dev.retag.it.job.Operator.cutOver;
import static dev.retag.it.job.Operator.expectCopied;
import static dev.retag.it.job.Operator.expectOnlyTheGate;
import static dev.retag.it.job.Operator.migrate;
import static dev.retag.it.job.Operator.phase;
import static dev.retag.it.job.Operator.run;
import static dev.retag.it.lab.Db.command;
import static dev.retag.it.lab.Orders.newName;
import static dev.retag.it.lab.Orders.oldName;
import static org.assertj.core.api.Assertions.assertThat;

import dev.retag.client.names.Key;
import dev.retag.it.lab.Lab;
import dev.retag.it.lab.Oracle;
import dev.retag.it.lab.Oracle.Held;
import dev.retag.it.lab.Orders;
import dev.retag.it.lab.Run;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

@Execution(ExecutionMode.CONCURRENT)
class RollbackIT {
    @AutoClose
    final Lab lab = Lab.open();

    @BeforeEach
    void cutOverToNewNames() {
        lab.seed(200);
        lab.seedEveryType();
        run(lab);
        cutOver(lab);
    }

    @Test
    void theOldNamesGetEveryWriteMadeSinceAndTheJobCanThenBeAborted() {
        writeNewNames();
        rollBack();

        lab.retag("abort", FAST);

        assertThat(lab.copies()).isZero();
        expectOnlyTheGate(lab);
    }

    @Test
    void midwayThroughACleanupItBringsBackTheDeletedOldNames() {
        Run cleanup = lab.start("cleanup", "--keys-per-second", 200);
        cleanup.until(
                "some deletions", () -> lab.oracle().keys(Orders.OLD_NAMES).size() < 800);
        cleanup.stop().expectExit(75);
        writeNewNames();

        rollBack();

        Map<Key, Held> restored = lab.oracle().contents(Orders.OLD_NAMES);
        cutOver(lab);
        migrate(lab);
        lab.oracle().expect(Oracle.renamed(restored, Orders::renamed), Orders.NEW_NAMES);
    }

    @Test
    void aStragglersWriteIsNotOverwrittenAndStopsIt() {
        lab.db().call("RPUSH", oldName(1, "items"), "late");
        lab.db().call("RPUSH", newName(1, "items"), "ordinary");

        assertThat(conflicts(lab.attempt("rollback", STOPPED, FAST).expectExit(4)))
                .containsExactly(oldName(1, "items"));

        assertThat(lab.db().text("LINDEX", oldName(1, "items"), -1)).isEqualTo("late");
        assertThat(phase(lab)).isEqualTo("switched");
    }

    @Test
    void aPausedJobCanStillBeRolledBackAndAborted() {
        lab.retag("pause");

        lab.retag("rollback", STOPPED, FAST, "--max-duration", "30s");

        assertThat(lab.retag("abort", FAST, "--max-duration", "30s").text("phase"))
                .isEqualTo("new");
    }

    private void writeNewNames() {
        lab.db()
                .bulk(IntStream.range(0, 40)
                        .boxed()
                        .flatMap(n -> Stream.of(
                                command("RPUSH", newName(n, "items"), "since"),
                                command("DEL", newName(n, "bids")),
                                command("PERSIST", newName(n, "note")),
                                command("SET", newName(n, "receipt"), n, "EX", 86_400))));
        lab.db().call("XACK", newName("s", "events"), "shipping", "1-0");
    }

    private void rollBack() {
        Map<Key, Held> live = lab.oracle().contents(Orders.NEW_NAMES);
        assertThat(lab.retag("rollback", STOPPED, FAST).text("phase")).isEqualTo("synced");
        lab.oracle().expect(live, Orders.NEW_NAMES);
        expectCopied(lab);
        assertThat(lab.db().text("HGET", Orders.GATE, "switched")).isEmpty();
    }
}
