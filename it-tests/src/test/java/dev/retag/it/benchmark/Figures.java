package dev.retag.it.benchmark;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;

/** Repeated measurements of one thing. */
final class Figures {
    private final List<Double> values = new ArrayList<>();

    void add(double value) {
        values.add(value);
    }

    double median() {
        List<Double> sorted = values.stream().sorted().toList();
        return (sorted.get(sorted.size() / 2) + sorted.get((sorted.size() - 1) / 2)) / 2;
    }

    double most() {
        return Collections.max(values);
    }

    /** A missed goal is reported, and fails nothing: speed depends on the machine. */
    static void report(String what, String goal, boolean met, String measured) {
        System.out.printf("%-6s %s: %s (goal: %s)%n", met ? "met" : "MISSED", what, measured, goal);
    }

    /** The median and the range. */
    @Override
    public String toString() {
        return String.format(Locale.ROOT, "%.2f [%.2f to %.2f]", median(), Collections.min(values), most());
    }
}
