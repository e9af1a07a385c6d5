package dev.retag.it.benchmark;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Whole commands against a plain script that only copies, as processes taking turns on the same data. */
class JobBenchmark {
    private static final int MILLION = 1_000_000;
    private static final int LARGE_KEYS = 64_000;
    private static final int LARGE_BYTES = 16 << 10;
    private static final List<String> WAYS =
            List.of(System.getProperty("benchmark.ways", "script,bare,full-speed,default-pace")
                    .split(","));
    private static final String FAST = "--full-speed";
    private static final String STOPPED = "--writers-stopped";

    private record Data(String name, int keys, Runnable seed) {}

    @AutoClose
    final Bench bench = new Bench();

    @Test
    void millionKeys() throws Exception {
        compare(new Data("1 million small keys", MILLION, () -> bench.seedSmall(MILLION)), WAYS, 1.25);
    }

    @Test
    void tenMillionKeys() throws Exception {
        compare(new Data("10 million small keys", 10 * MILLION, () -> bench.seedSmall(10 * MILLION)), WAYS, 1.4);
    }

    @Test
    void largeValues() throws Exception {
        compare(
                new Data("1 GB of 16 KB strings", LARGE_KEYS, () -> bench.seedLarge(LARGE_KEYS, LARGE_BYTES)),
                WAYS.stream().filter(way -> !way.equals("bare")).toList(),
                0.74);
    }

    /** @param goal how many times the script's time a migrate at full speed may take */
    private void compare(Data data, List<String> ways, double goal) throws Exception {
        Map<String, Figures> seconds = new LinkedHashMap<>();
        Map<String, Costs> costs = new LinkedHashMap<>();
        for (int run = 0; run < Bench.RUNS; run++) {
            for (String way : ways) {
                data.seed().run();
                double took = costs.computeIfAbsent(way, unused -> new Costs(bench.lab()))
                        .of(data.keys(), () -> move(way, data.keys()));
                seconds.computeIfAbsent(way, unused -> new Figures()).add(took);
                System.out.printf("       %s, %s, run %d: %.1f s%n", data.name(), way, run + 1, took);
            }
        }
        for (String way : ways) {
            System.out.printf("       %s, %s: %s s%n", data.name(), way, seconds.get(way));
            costs.get(way).report(way);
            if (ways.contains("script") && !way.equals("script")) {
                double time = seconds.get(way).median() / seconds.get("script").median();
                double cpu = costs.get(way).source() / costs.get("script").source();
                if (way.equals("full-speed")) {
                    Figures.report(
                            data.name() + ", time",
                            goal + " times the script's",
                            time <= goal,
                            "%.2f times".formatted(time));
                    Figures.report(
                            data.name() + ", the source's CPU",
                            "3 times the script's",
                            cpu <= 3,
                            "%.2f times".formatted(cpu));
                } else {
                    System.out.printf(
                            "       %.2f times the script's time, and %.2f times its CPU on the source%n", time, cpu);
                }
            }
        }
    }

    private double move(String way, int keys) throws IOException, InterruptedException {
        return switch (way) {
            case "script" -> {
                double seconds = bench.script();
                assertThat(bench.keys()).isEqualTo(2L * keys);
                yield seconds;
            }
            case "bare" -> {
                double seconds = bench.bareJob();
                assertThat(bench.keys()).isEqualTo(keys);
                yield seconds;
            }
            case "full-speed" -> migrate(keys, FAST);
            case "default-pace" -> migrate(keys);
            default ->
                throw new IllegalArgumentException(
                        "benchmark.ways takes script, bare, full-speed and default-pace, not " + way);
        };
    }

    @Test
    void eachCommand() throws Exception {
        Map<String, Figures> seconds = new LinkedHashMap<>();
        Map<String, Costs> costs = new LinkedHashMap<>();
        Figures forecast = new Figures();
        for (int run = 0; run < Bench.RUNS; run++) {
            bench.seedSmall(MILLION);
            for (String verb : List.of("analyze", "plan", "run", "cutover", "cleanup")) {
                seconds.computeIfAbsent(verb, unused -> new Figures())
                        .add(costs.computeIfAbsent(verb, unused -> new Costs(bench.lab()))
                                .of(MILLION, () -> timed(verb, forecast)));
            }
            assertThat(bench.keys()).isBetween((long) MILLION, MILLION + 10L);
        }
        double run = seconds.get("run").median();
        Figures.report(
                "run",
                "plan's forecast within a factor of 1.5",
                isNear(forecast.median(), run),
                "%s s, forecast %s s".formatted(seconds.get("run"), forecast));
        for (String verb : List.of("analyze", "plan")) {
            Figures.report(verb, "half of run", seconds.get(verb).median() < run / 2, seconds.get(verb) + " s");
        }
        Figures.report(
                "cutover with no follower",
                "twice run",
                seconds.get("cutover").median() <= 2 * run,
                seconds.get("cutover") + " s");
        Figures.report(
                "cleanup", "no longer than run", seconds.get("cleanup").median() <= run, seconds.get("cleanup") + " s");
        costs.forEach((verb, cost) -> cost.report(verb));
    }

    private double timed(String verb, Figures forecast) throws IOException, InterruptedException {
        Bench.Timed timed = verb.equals("cutover") ? bench.retag(verb, FAST, STOPPED) : bench.retag(verb, FAST);
        if (verb.equals("plan")) {
            forecast.add(timed.report().at("/timing/copy_ms").asDouble() / 1000);
        }
        return timed.seconds();
    }

    @Test
    void distance() throws Exception {
        int keys = MILLION / 4;
        Figures near = new Figures();
        Figures far = new Figures();
        Figures nearFast = new Figures();
        Figures farFast = new Figures();
        Figures nearForecast = new Figures();
        Figures farForecast = new Figures();
        for (int run = 0; run < Bench.RUNS; run++) {
            bench.seedSmall(keys);
            nearForecast.add(forecastOfTheJob());
            near.add(migrate(keys));
            bench.seedSmall(keys);
            nearFast.add(migrate(keys, FAST));
            bench.seedSmall(keys);
            try (Distance distance = new Distance(bench.lab(), Duration.ofMillis(5))) {
                farForecast.add(forecastOfTheJob());
                far.add(migrate(keys));
                bench.seedSmall(keys);
                farFast.add(migrate(keys, FAST));
            }
        }
        Figures.report(
                "migrate of 250,000 keys at the default pace, 5 ms away",
                "twice its time beside the servers",
                far.median() <= 2 * near.median(),
                "%s s against %s s".formatted(far, near));
        Figures.report(
                "the same at full speed",
                "twice its time beside the servers",
                farFast.median() <= 2 * nearFast.median(),
                "%s s against %s s".formatted(farFast, nearFast));
        Figures.report(
                "plan's forecast of the default pace",
                "within a factor of 1.5",
                isNear(farForecast.median(), far.median()) && isNear(nearForecast.median(), near.median()),
                "%s s and %s s".formatted(farForecast, nearForecast));
    }

    @Test
    void status() throws IOException, InterruptedException {
        bench.seedSmall(10_000);
        bench.retag("run", FAST);
        Figures seconds = new Figures();
        for (int run = 0; run < 10; run++) {
            Bench.Timed status = bench.retag("status");
            assertThat(status.report().get("copied").asInt()).isEqualTo(10_000);
            seconds.add(status.seconds());
        }
        Figures.report("./retag status", "under 1 s", seconds.most() < 1, seconds + " s");
    }

    private static boolean isNear(double forecast, double real) {
        return forecast <= 1.5 * real && real <= 1.5 * forecast;
    }

    private double forecastOfTheJob() throws IOException, InterruptedException {
        return bench.retag("plan").report().at("/timing/total_ms").asDouble() / 1000;
    }

    private double migrate(int keys, String... pace) throws IOException, InterruptedException {
        Bench.Timed whole = bench.retag(
                "migrate", Stream.concat(Stream.of(STOPPED), Stream.of(pace)).toArray(String[]::new));
        for (String count : List.of("copied", "verified", "deleted")) {
            assertThat(whole.report().get(count).asInt()).as(count).isEqualTo(keys);
        }
        return whole.seconds();
    }
}
