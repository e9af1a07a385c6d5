package dev.retag.it.simulation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.fail;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import dev.retag.engine.switchover.Handover;
import dev.retag.it.lab.Seeds;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.slf4j.LoggerFactory;

/** For a longer search, or to replay a seed: {@code -Dsimulation.seeds=100000 -Dsimulation.first=7}. */
@Isolated
class SimulationIT {
    private static final long FIRST = Seeds.of("simulation.first");
    private static final long SEEDS = Long.getLong("simulation.seeds", 500);
    private static final int SEEDS_TO_FIND_A_SABOTAGE = 1500;
    private static final int TRACE_LINES = 50;

    /** Where the long searches last ended. Each is tried first, and a stale one only costs the search again. */
    private static final Map<Sabotage, Long> KNOWN_SEEDS = Map.of(
            Sabotage.RETAG_LISTS_THE_CLIENTS_BEFORE_THE_HOLD,
            633L,
            Sabotage.RETAG_OVERLOOKS_A_FAILOVER_AFTER_THE_ROLL_CALL,
            146L,
            Sabotage.CLIENTS_RELY_ON_AN_ENTRY_THAT_IS_NOT_REPLICATED,
            82L,
            Sabotage.RETAG_MARKS_ONE_PRIMARY,
            332L,
            Sabotage.A_PROXY_IGNORES_THE_CATALOGUES_LEASE,
            640L);

    private static final Logger COORDINATOR_LOG = (Logger) LoggerFactory.getLogger(Handover.class.getPackageName());

    @BeforeAll
    static void silenceTheCoordinator() {
        COORDINATOR_LOG.setLevel(Level.OFF);
    }

    @AfterAll
    static void restoreItsLog() {
        COORDINATOR_LOG.setLevel(null);
    }

    @Test
    void noAcknowledgedWriteIsLostAndEveryHoldEnds() {
        Tally tally = new Tally();
        for (long seed = FIRST; seed < FIRST + SEEDS; seed++) {
            Simulation simulation = new Simulation(seed, Sabotage.NONE, tally);
            try {
                simulation.run();
            } catch (Violation violation) {
                List<String> trace = simulation.world.trace();
                List<String> end = trace.subList(Math.max(0, trace.size() - TRACE_LINES), trace.size());
                fail(
                        "Seed %d, at %d ms: %s%n%s",
                        seed, simulation.world.now() / World.MS, violation.getMessage(), String.join("\n", end));
            }
        }
        System.out.println(SEEDS + " histories: " + tally.counts());

        assertThat(tally.counts())
                .as("what the histories reached")
                .containsKeys(
                        "cutovers",
                        "rollbacks",
                        "changes of rules",
                        "operations on unmoved keys with no lease",
                        "commits refused",
                        "commands killed",
                        "clients dropped",
                        "proxies fenced",
                        "leases waited out",
                        "gates that went back",
                        "check-ins answered by the catalogue",
                        "operations before the job was known",
                        "operations in doubt",
                        "inner operations let through a hold");
    }

    @ParameterizedTest
    @EnumSource(mode = EnumSource.Mode.EXCLUDE, names = "NONE")
    void takingOutARuleBreaksAPromise(Sabotage sabotage) {
        int step = sabotage.concernsProxies() ? 4 : 1;
        long[] seeds = LongStream.concat(
                        Stream.ofNullable(KNOWN_SEEDS.get(sabotage)).mapToLong(Long::longValue),
                        LongStream.rangeClosed(1, SEEDS_TO_FIND_A_SABOTAGE).map(n -> n * step))
                .toArray();
        for (long seed : seeds) {
            try {
                new Simulation(seed, sabotage, new Tally()).run();
            } catch (Violation violation) {
                if (violation.kind == sabotage.breaks()) {
                    System.out.println(sabotage + " fails at seed " + seed + ": " + violation.getMessage());
                    new Simulation(seed, Sabotage.NONE, new Tally()).run();
                    return;
                }
            }
        }
        fail("No history showed " + sabotage.breaks());
    }

    @Test
    void aSeedAlwaysGivesTheSameHistory() {
        Simulation first = new Simulation(7, Sabotage.NONE, new Tally());
        Simulation second = new Simulation(7, Sabotage.NONE, new Tally());

        first.run();
        second.run();

        assertThat(first.world.trace()).isNotEmpty().isEqualTo(second.world.trace());
    }
}
