package dev.retag.it.simulation;

import java.util.Map;
import java.util.TreeMap;

/** What happened over many runs: the proof that the exploration reached the cases it is meant to. */
record Tally(Map<String, Integer> counts) {
    Tally() {
        this(new TreeMap<>());
    }

    void count(String event) {
        counts.merge(event, 1, Integer::sum);
    }
}
