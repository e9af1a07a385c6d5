package dev.retag.cli.demo;

import static org.assertj.core.api.Assertions.assertThat;

import dev.retag.engine.Exit;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class LedgerTest {
    private final Ledger ledger = new Ledger();

    @Test
    void writesThatAllSurviveCountAsAcknowledgedAndNotLost() {
        ledger.acknowledge("a", null, "1");
        ledger.acknowledge("a", "1", "2");
        ledger.acknowledge("b", null, null);

        assertThat(ledger.acknowledged()).isEqualTo(3);
        assertThat(ledger.lost(Map.of("a", "2")::get)).isZero();
    }

    @Test
    void aLostWriteIsSeenEvenIfALaterOneCoversIt() {
        ledger.acknowledge("a", null, "1");
        ledger.acknowledge("a", null, "2");

        assertThat(ledger.lost(Map.of("a", "2")::get)).isOne();
    }

    @Test
    void theAuditFindsAStaleValueAndAKeyBackFromTheDead() {
        ledger.acknowledge("stale", null, "2");
        ledger.acknowledge("deleted", "1", null);

        assertThat(ledger.lost(Map.of("stale", "1", "deleted", "1")::get)).isEqualTo(2);
    }

    @Test
    void oneLostWriteFailsTheDemo() {
        DemoReport report =
                new DemoReport(List.of(), List.of(), 10, List.of(), 3, 1, 100, 1, 0, 0, 0, 5, 1000, "report.html");

        assertThat(report.exit()).isEqualTo(Exit.FAILED);
        assertThat(DemoText.of(report)).startsWith("The demo failed").containsPattern("Writes lost +1\n");
    }
}
