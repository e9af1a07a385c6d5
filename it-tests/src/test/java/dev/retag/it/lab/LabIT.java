package dev.retag.it.lab;

import static dev.retag.it.lab.Orders.TAG;
import static dev.retag.it.lab.Orders.oldName;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.retag.client.names.Key;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The other tests are worth only as much as the fixture's power to fail them. */
@Execution(ExecutionMode.CONCURRENT)
class LabIT {
    @Test
    void theOracleSeesAChangedValueDeadlineAndAcknowledgement() {
        try (Lab lab = Lab.open()) {
            lab.seed(10);
            lab.seedEveryType();
            Map<Key, Oracle.Held> before = lab.oracle().contents();
            lab.oracle().expect(before);

            lab.db().call("HSET", oldName(1, "head"), "state", "paid");
            lab.db().call("PEXPIRE", oldName(2, "note"), 3_600_000);
            lab.db().call("XACK", oldName("s", "events"), "shipping", "1-0");
            lab.db().call("DEL", oldName(3, "bids"));
            lab.db().call("SET", oldName(3, "extra"), 1);

            assertThatThrownBy(() -> lab.oracle().expect(before)).hasMessageContaining("5 of ");
        }
    }

    @Test
    void theNextTestFindsNoKeySettingOrUserOfTheLast() {
        try (Lab lab = Lab.open()) {
            lab.seed(10);
            lab.configure("maxmemory-policy", "allkeys-lru");
            lab.addUser("visitor", "secret", "+ping");
        }
        try (Lab lab = Lab.open()) {
            assertThat(lab.oracle().keys("*")).isEmpty();
            assertThat(lab.db().home(TAG).fields("CONFIG", "GET", "maxmemory-policy"))
                    .containsValue("noeviction");
            assertThat(lab.db().home(TAG).texts("ACL", "USERS")).doesNotContain("visitor");
        }
    }

    @Test
    void eachFaultGivesTheSlotAnotherOwnerAndKeepsItsKeys() {
        try (Lab lab = Lab.withReplicas()) {
            lab.seed(100);
            Map<Key, Oracle.Held> before = lab.oracle().contents();
            Workload workload = lab.workload();
            Faults faults = lab.faults();
            for (Runnable fault : new Runnable[] {
                () -> faults.failOver(TAG), () -> faults.revive(faults.crash(TAG)), () -> faults.moveSlot(TAG)
            }) {
                LabNode owner = lab.db().home(TAG);
                fault.run();
                assertThat(lab.db().home(TAG)).isNotSameAs(owner);
                workload.awaitRound();
            }
            workload.stop();
            workload.expectUnder(Orders::oldName);
            workload.deleteKeys();
            lab.oracle().expect(before);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"counter", "record", "queue", "stream"})
    void theWorkloadNoticesAKeyThatWentBackInTime(String kind) {
        try (Lab lab = Lab.open()) {
            Workload workload = lab.workload();
            workload.awaitRound();
            Key key = oldName("live-0-0", kind);
            byte[] earlier = lab.db().bytes("DUMP", key);
            workload.awaitRound();

            lab.db().call("RESTORE", key, 0, earlier, "REPLACE");

            assertThatThrownBy(workload::stop).hasMessageContaining(key + " shows version");
        }
    }

    @Test
    void aTlsClusterStillServesTheTestsOwnClient() {
        try (Lab lab = Lab.withTls()) {
            lab.seed(10);
            assertThat(lab.oracle().keys("*")).hasSize(40);
            assertThat(lab.url()).startsWith("rediss://");
        }
    }
}
