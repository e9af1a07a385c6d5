package dev.retag.it.faults;

import dev.retag.it.faults.Drill.Blow;
import dev.retag.it.faults.Drill.Stage;
import dev.retag.it.lab.Lab;
import dev.retag.it.lab.Seeds;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Whole jobs with a random fault in each stage. {@code -Dsoak.faults=N} asks for at least N faults. Jobs take
 * consecutive seeds from {@code -Dsoak.seed}. A seed fixes a job's faults and their places, but not the timing. With an
 * even seed the application is an unchanged client behind proxies, and with an odd one it uses the client library.
 */
@Execution(ExecutionMode.CONCURRENT)
class SoakIT {
    private static final Map<Fault, Integer> SURVIVED = new ConcurrentSkipListMap<>();
    private static final LongAdder WRITES = new LongAdder();

    private static final LongAdder BEHIND_PROXY = new LongAdder();

    static LongStream seeds() {
        int each = Stage.values().length;
        long first = Seeds.of("soak.seed");
        return LongStream.range(first, first + (Integer.getInteger("soak.faults", 2 * each) + each - 1) / each);
    }

    @AfterAll
    static void sumUp() {
        int faults = SURVIVED.values().stream().mapToInt(Integer::intValue).sum();
        System.out.println("Soak: " + WRITES + " acknowledged writes survived " + faults + " faults, " + BEHIND_PROXY
                + " of them behind the proxy " + SURVIVED);
    }

    @ParameterizedTest(name = "-Dsoak.seed={0}")
    @MethodSource("seeds")
    void noMixOfFaultsLosesAWriteOrRaisesAConflict(long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        Map<Stage, Blow> blows = new EnumMap<>(Stage.class);
        for (Stage stage : Stage.values()) {
            Fault fault = pick(random, List.of(Fault.values()));
            blows.put(stage, new Blow(fault, pick(random, List.of(Victim.values())), pick(random, Matrix.GATE_STEPS)));
        }
        System.out.println("Soak: starting the job of -Dsoak.seed=" + seed);

        boolean proxied = seed % 2 == 0;
        try (Lab lab = Fault.QUICK_RESTART.lab()) {
            WRITES.add(Drill.play(lab, proxied, blows::get));
        } catch (AssertionError e) {
            throw new AssertionError("-Dsoak.seed=" + seed + ": " + e.getMessage(), e);
        }
        blows.values().forEach(blow -> SURVIVED.merge(blow.fault(), 1, Integer::sum));
        BEHIND_PROXY.add(proxied ? blows.size() : 0);
    }

    private static <T> T pick(SplittableRandom random, List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
