package dev.retag.it.value;

import static dev.retag.it.lab.Db.command;
import static dev.retag.it.value.Workbench.KEY;
import static org.assertj.core.api.Assertions.assertThat;

import dev.retag.engine.redis.cluster.Cluster;
import dev.retag.engine.redis.feed.CallCounts;
import dev.retag.it.lab.Lab;
import dev.retag.it.lab.LabNode;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A count of 0 spares a comparison, so it must never stand for a call that was missed. */
@Tag("every-server")
class CallCountsIT {
    private final CallCounts counts = new CallCounts();

    @AutoClose
    final Lab lab = Lab.open();

    final LabNode home = lab.db().home(KEY);

    @Test
    void callsInScriptsAndTransactionsCountAndFailedOnesDoNot() {
        Cluster cluster = new Workbench(lab).cluster();
        CallCounts.Snapshot before = read(cluster);
        assertThat(read(cluster).since(before, "XGROUP"::equals)).isZero();

        home.call("EVAL", "redis.call('XGROUP', 'CREATE', KEYS[1], 'a', 0, 'MKSTREAM')", 1, KEY);
        home.pipeline(List.of(command("MULTI"), command("XGROUP", "CREATE", KEY, "b", 0), command("EXEC")));
        home.call("EVAL", "redis.pcall('XGROUP', 'CREATE', KEYS[1], 'a', 0)", 1, KEY);
        assertThat(read(cluster).since(before, "XGROUP"::equals)).isEqualTo(2);
    }

    @Test
    void aRenamedCommandCountsUnderItsFirstName() {
        Lab renamed = lab.own(Lab.open("--rename-command", "XGROUP", "HIDDEN"));
        Cluster cluster = new Workbench(renamed).cluster();
        CallCounts.Snapshot before = read(cluster);
        renamed.db().home(KEY).call("HIDDEN", "CREATE", KEY, "a", 0, "MKSTREAM");
        assertThat(read(cluster).since(before, "XGROUP"::equals)).isEqualTo(1);
    }

    @Test
    void aResetIsSeenEvenOnceEveryOtherCountHasGrownBack() {
        Cluster cluster = new Workbench(lab).cluster();
        read(cluster);
        home.call("CONFIG", "RESETSTAT");
        CallCounts.Snapshot before = read(cluster);
        home.call("XGROUP", "CREATE", KEY, "a", 0, "MKSTREAM");
        home.call("CONFIG", "RESETSTAT");
        read(cluster);
        home.call("INFO");
        assertThat(read(cluster).since(before, "XGROUP"::equals)).isEqualTo(CallCounts.UNKNOWN);
    }

    @ParameterizedTest
    @ValueSource(strings = {"-info", "-asking"})
    void countsThatAreDeniedAreUnknown(String rule) {
        lab.logInAs("mover", "secret", "~* &* +@all");
        Cluster cluster = new Workbench(lab).cluster();
        CallCounts.Snapshot before = read(cluster);
        home.call("ACL", "SETUSER", "mover", rule);
        CallCounts.Snapshot denied = read(cluster);
        assertThat(denied.since(before, "XGROUP"::equals)).isEqualTo(CallCounts.UNKNOWN);
        assertThat(read(cluster).since(denied, "XGROUP"::equals)).isEqualTo(CallCounts.UNKNOWN);
    }

    private CallCounts.Snapshot read(Cluster cluster) {
        return counts.read(cluster, cluster.topology().owner(KEY.slot()));
    }
}
