package dev.retag.it.benchmark;

import dev.retag.it.lab.Lab;
import dev.retag.it.lab.LabNode;
import dev.retag.it.lab.Orders;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;

/** Where the CPU time of repeated runs went, in microseconds a key. */
final class Costs {
    /** Linux counts a process's time in hundredths of a second. */
    private static final double MICROS_A_TICK = 10_000;

    private final Lab lab;
    private final Map<String, Figures> costs = new LinkedHashMap<>();

    Costs(Lab lab) {
        this.lab = lab;
    }

    /** Runs a process over this many keys, and returns what it returns. */
    double of(int keys, Callable<Double> process) throws Exception {
        Map<String, Double> before = read();
        double result = process.call();
        read().forEach((what, micros) ->
                costs.computeIfAbsent(what, unused -> new Figures()).add((micros - before.get(what)) / keys));
        return result;
    }

    private Map<String, Double> read() throws IOException {
        LabNode source = lab.db().home(Orders.TAG);
        Map<String, Double> micros = new LinkedHashMap<>();
        micros.put("client", childrenMicros());
        micros.put(
                "other nodes",
                lab.db().primaries().stream()
                        .filter(node -> node.port() != source.port())
                        .mapToDouble(Costs::micros)
                        .sum());
        micros.put("source node", micros(source));
        for (String command : List.of("scan", "memory|usage", "dump", "watch", "exec")) {
            micros.put("its " + command, (double) source.commandStat(command, "usec"));
        }
        return micros;
    }

    private static double micros(LabNode node) {
        return 1e6
                * (Double.parseDouble(node.info("cpu", "used_cpu_sys"))
                        + Double.parseDouble(node.info("cpu", "used_cpu_user")));
    }

    /** The time of the processes that this one has waited for; 0 on a system without /proc. */
    private static double childrenMicros() throws IOException {
        Path stat = Path.of("/proc/self/stat");
        if (!Files.exists(stat)) {
            return 0;
        }
        String[] fields = Files.readString(stat).replaceAll(".*\\) ", "").split(" ");
        return MICROS_A_TICK * (Long.parseLong(fields[13]) + Long.parseLong(fields[14]));
    }

    double source() {
        return costs.get("source node").median();
    }

    void report(String what) {
        System.out.printf(
                "       CPU microseconds a key, %s: %s%n",
                what,
                costs.entrySet().stream()
                        .map(cost -> String.format(
                                Locale.ROOT,
                                "%s %.1f",
                                cost.getKey(),
                                cost.getValue().median()))
                        .collect(Collectors.joining(", ")));
    }
}
