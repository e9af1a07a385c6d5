package dev.retag.it.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.retag.client.names.Key;
import dev.retag.it.lab.Lab;
import dev.retag.it.lab.Oracle;
import dev.retag.it.lab.Orders;
import dev.retag.it.lab.Outcome;
import dev.retag.it.lab.Workload;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** What every fault test shares: seeded data, an operator who reruns what is unfinished, and the verdict. */
final class LiveSplit {
    /** Short, because no hold starts within one lease of a failover of the gate. */
    static final List<String> LEASE = List.of("--client-lease", "10s");

    private static final int UNFINISHED = 75;
    private static final int RERUNS = 5;

    private final Lab lab;
    private final Map<Key, Oracle.Held> seeded;

    LiveSplit(Lab lab, int orders) {
        this.lab = lab;
        lab.seed(orders);
        lab.seedEveryType();
        seeded = lab.oracle().contents();
    }

    /** Flags for a switch through the gate that leaves a busy machine plenty of time. */
    static List<Object> throughGate() {
        return List.of("--min-clients", Workload.WRITERS, "--max-hold", "20s");
    }

    static Object[] flags(List<?> some, Object... more) {
        return Stream.concat(some.stream(), Stream.of(more)).toArray();
    }

    /** Runs a command, again after each exit 75, and asserts that it ends with exit 0. */
    void complete(String verb, List<?> flags) {
        Outcome outcome = lab.attempt(verb, flags.toArray());
        for (int rerun = 0; rerun < RERUNS && outcome.exit() == UNFINISHED; rerun++) {
            outcome = lab.attempt(verb, flags.toArray());
        }
        outcome.expectExit(0);
    }

    void expectPhase(String phase) {
        assertThat(lab.retag("status").text("phase")).isEqualTo(phase);
    }

    /** After the cleanup: no write lost, no conflict, every seeded key moved exactly, and no receipt left. */
    void expectNothingLost(Workload application) {
        application.stop();
        application.expectUnder(Orders::newName);
        assertThat(lab.oracle().keys(Orders.OLD_NAMES)).as("old names").isEmpty();
        application.deleteKeys();
        lab.oracle().expectMoved(seeded);
        expectPhase("done");
        assertThat(lab.oracle().ownKeys())
                .as("retag's own keys")
                .allMatch(key -> key.toString()
                        .matches("retag:(jobs|\\{\\d+}:(switches|catalogue)|\\{(retag:scripts|" + Orders.JOB
                                + ")}:[a-z]+)"));
    }
}
