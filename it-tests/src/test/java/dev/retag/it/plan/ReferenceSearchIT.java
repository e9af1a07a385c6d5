package dev.retag.it.plan;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.retag.client.names.Key;
import dev.retag.engine.Progress;
import dev.retag.engine.Stop;
import dev.retag.engine.pace.Limits;
import dev.retag.engine.pace.Pacer;
import dev.retag.engine.pace.Throttle;
import dev.retag.engine.plan.Case;
import dev.retag.engine.plan.PlanFile;
import dev.retag.engine.redis.cluster.Cluster;
import dev.retag.engine.redis.cluster.ClusterPair;
import dev.retag.engine.storednames.ReferenceSearch;
import dev.retag.engine.storednames.SearchScope;
import dev.retag.it.lab.Lab;
import dev.retag.it.lab.Orders;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class ReferenceSearchIT {
    @AutoClose
    final Lab lab = Lab.open();

    private final List<String> positions = new ArrayList<>();

    @Test
    void aSearchGoesOnFromItsPositionUnlessItCoversOtherKeys() {
        lab.seed(750);
        assertThat(keysRead(SearchScope.SOURCE_TAGS, new Limits(2000, 0, false), ""))
                .isEqualTo(3000);
        String position = positions.get(0);

        assertThat(keysRead(SearchScope.SOURCE_TAGS, Limits.FULL_SPEED, position))
                .isLessThan(3000);
        assertThat(keysRead(SearchScope.ALL, Limits.FULL_SPEED, position)).isEqualTo(3000);
    }

    @Test
    void runFindsANameStoredBesideTheKeysThatMoveAndTheCutoverIsRefusedUntilItIsAccepted() {
        lab.seed(10);
        lab.db().call("SADD", Key.of("{tenant:42}:open"), Orders.oldName(5, "head"));

        assertThat(lab.attempt("migrate", "--writers-stopped").expectExit(3).said())
                .contains("stored-reference", "{tenant:42}:open");
        lab.plan(Orders.PLAN + "accept: [stored-reference]\n");
        assertThat(lab.retag("migrate", "--writers-stopped").text("phase")).isEqualTo("done");
    }

    @Test
    void aBigKeyThatChangesWhileItIsReadIsSearchedToItsEnd() {
        Key list = Key.of("{tenant:42}:recent");
        lab.db().call("RPUSH", list, Collections.nCopies(2_000, "x".repeat(400)));
        Pacer writing = new Pacer() {
            private int pages;

            @Override
            public int batchKeys() {
                return 1;
            }

            @Override
            public int batchBytes() {
                return 1;
            }

            @Override
            public void admit(int keys) {}

            @Override
            public void spent(long bytes) {
                if (bytes > 0 && pages++ == 0) {
                    lab.db().call("RPUSH", list, Orders.oldName(5, "head"));
                }
            }
        };
        Cluster cluster = lab.connect();

        ReferenceSearch.Result found = ReferenceSearch.among(
                List.of(list), new ClusterPair(cluster, cluster), PlanFile.read(lab.plan()), writing, new Progress());

        assertThat(found.examples()).map(Case::example).containsExactly(list + " holds " + Orders.oldName(5, "head"));
    }

    @Test
    void aKeyThatCannotBeReadIsNamedAndStopsTheJob() {
        assumeTrue(Lab.isAtLeast(8, 0) && !Lab.isValkey(), "Only Redis 8 has a module's type built in");
        lab.seed(1);
        Key vectors = Key.of("{tenant:42}:vectors");
        for (int i = 0; i < 20; i++) {
            lab.db()
                    .call(
                            "VADD",
                            vectors,
                            "VALUES",
                            2,
                            i,
                            1,
                            "v" + i,
                            "SETATTR",
                            "{\"a\":\"" + "x".repeat(1 << 20) + "\"}");
        }

        assertThat(lab.attempt("migrate", "--writers-stopped").expectExit(3).said())
                .contains("stored-reference", vectors + " is of a module's type");
    }

    private long keysRead(SearchScope where, Limits limits, String position) {
        Cluster cluster = lab.connect();
        ClusterPair clusters = new ClusterPair(cluster, cluster);
        Progress progress = new Progress();
        try (Throttle pacer = Throttle.start(clusters, limits, new Stop(), progress)) {
            ReferenceSearch.find(
                    clusters, PlanFile.read(lab.plan()), where, true, pacer, progress, position, positions::add);
        }
        return progress.snapshot().keysRead();
    }
}
