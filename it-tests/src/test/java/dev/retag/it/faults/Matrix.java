package dev.retag.it.faults;

import dev.retag.engine.switchover.SwitchStep;
import dev.retag.it.lab.Seeds;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.stream.Stream;

/** How much of each fault matrix runs: a fixed sample, as many cases drawn by {@code -Dit.seed}, or with {@code -Dit.matrix=all} every case. */
final class Matrix {
    static final List<SwitchStep> GATE_STEPS = Stream.of(SwitchStep.values())
            .filter(step -> !step.name().endsWith("_HOOK"))
            .toList();

    private Matrix() {}

    static <T> Stream<T> select(Stream<T> all, List<T> sample) {
        String choice = System.getProperty("it.matrix", "sample");
        return switch (choice) {
            case "all" -> all;
            case "sample" -> Seeds.isGiven() ? draw(all, sample, Seeds.of("it.seed")) : sample.stream();
            default -> throw new IllegalArgumentException("it.matrix is " + choice + ". Give all or sample.");
        };
    }

    /** The fixed sample is part of the seed, so that tests which share a matrix draw different cases. */
    static <T> Stream<T> draw(Stream<T> all, List<T> sample, long seed) {
        List<T> cases = new ArrayList<>(all.toList());
        long mixed = new SplittableRandom(seed + sample.toString().hashCode()).nextLong();
        Collections.shuffle(cases, new Random(mixed));
        return cases.stream().limit(sample.size());
    }
}
