package dev.retag.it.benchmark;

import static org.assertj.core.api.Assertions.assertThat;

import dev.retag.client.names.Key;
import dev.retag.it.lab.Lab;
import dev.retag.it.lab.Orders;
import java.io.IOException;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** What the application feels. */
class GentlenessBenchmark {
    private static final int MILLION = 1_000_000;
    private static final int CUTOVERS = Integer.getInteger("benchmark.cutovers", 20);

    @AutoClose
    final Bench bench = new Bench();

    @Test
    void cutovers() throws IOException, InterruptedException {
        bench.seedSmall(MILLION / 100);
        Figures few = longestWaits("10,000 keys", 50);
        bench.seedSmall(MILLION);
        Figures many = longestWaits("1 million keys", 50);
        Figures.report(
                "the wait's growth with a hundred times the keys",
                "none",
                many.median() <= few.most(),
                "median %.1f ms against %.1f ms".formatted(many.median(), few.median()));
    }

    @Test
    void cutoversWithStreams() throws IOException, InterruptedException {
        int keys = Integer.getInteger("benchmark.keys", MILLION);
        bench.seedSmall(keys);
        int streams = Integer.getInteger("benchmark.streams", 1_000);
        bench.addStreams(streams);
        longestWaits("%,d keys and %,d streams with groups".formatted(keys, streams), 100);
    }

    /** Each cutover is a fresh process, and so a first one, and is rolled back. The p99 of 20 is their maximum. */
    private Figures longestWaits(String data, int goalMs) throws IOException, InterruptedException {
        bench.retag("run", "--copy-only", "--full-speed");
        Figures cutovers = new Figures();
        Figures rollbacks = new Figures();
        try (Application application = new Application(bench.lab(), 10_000, true)) {
            for (int turn = 0; turn < CUTOVERS; turn++) {
                cutovers.add(longestWait(application, "cutover"));
                rollbacks.add(longestWait(application, "rollback"));
            }
            Figures.report(
                    "the longest wait in each of %d cutovers, %s".formatted(CUTOVERS, data),
                    "p99 under " + goalMs + " ms",
                    cutovers.most() < goalMs,
                    "%s ms at %.0f writes/s; rollbacks %s ms"
                            .formatted(cutovers, application.writesPerSecond(), rollbacks));
        }
        return cutovers;
    }

    private double longestWait(Application application, String verb) throws IOException, InterruptedException {
        application.takeLongestWaitMs();
        assertThat(bench.retag(verb, "--full-speed").report().get("clients").asInt())
                .isEqualTo(1);
        return application.takeLongestWaitMs();
    }

    @Test
    void latency() throws IOException, InterruptedException {
        Latency copy = new Latency("run");
        Latency cleanup = new Latency("cleanup");
        for (int run = 0; run < Bench.RUNS; run++) {
            bench.seedSmall(MILLION);
            try (Application application = new Application(bench.lab(), 2_000, false)) {
                copy.measure(application);
            }
            bench.seedSmall(MILLION);
            bench.retag("run", "--copy-only", "--full-speed");
            try (Application application = new Application(bench.lab(), 2_000, true)) {
                bench.retag("cutover", "--full-speed");
                cleanup.measure(application);
            }
        }
        copy.report();
        cleanup.report();
    }

    /** The application's p99 by itself, and then while one command works at the default pace. */
    private final class Latency {
        private final String verb;
        private final Figures alone = new Figures();
        private final Figures beside = new Figures();
        private final Figures seconds = new Figures();

        Latency(String verb) {
            this.verb = verb;
        }

        void measure(Application application) throws IOException, InterruptedException {
            Thread.sleep(2_000);
            application.takeLatencies();
            Thread.sleep(5_000);
            alone.add(application.takeLatencies().getValueAtPercentile(99) / 1e3);
            seconds.add(bench.retag(verb).seconds());
            beside.add(application.takeLatencies().getValueAtPercentile(99) / 1e3);
        }

        void report() {
            Figures.report(
                    "the application's p99 during a %s at the automatic pace".formatted(verb),
                    "within 2 ms of its p99 alone",
                    beside.median() - alone.median() <= 2,
                    "%s ms against %s ms, for %s s".formatted(beside, alone, seconds));
        }
    }

    @Test
    void hotKey() throws IOException {
        Key hot = Orders.oldName(1, "hot");
        try (Lab lab = Lab.withReplicas()) {
            lab.db()
                    .call(
                            "HSET",
                            hot,
                            IntStream.range(0, 4_000)
                                    .mapToObj(field -> List.of(
                                            "field" + field, UUID.randomUUID().toString()))
                                    .toList());
            double alone = replicatedMegabytesASecond(lab, hot);
            lab.follow();
            double followed = replicatedMegabytesASecond(lab, hot);
            Figures.report(
                    "replication while following a hash of %d KB that takes 2,000 writes a second"
                            .formatted(lab.db().number("MEMORY", "USAGE", hot) >> 10),
                    "twice the application's own",
                    followed <= 2 * alone,
                    "%.2f MB/s against %.2f MB/s".formatted(followed, alone));
        }
    }

    private static double replicatedMegabytesASecond(Lab lab, Key hot) {
        long before = lab.total("replication", "master_repl_offset");
        long began = System.nanoTime();
        for (int write = 0; write < 40_000; write++) {
            LockSupport.parkNanos(began + write * 500_000L - System.nanoTime());
            lab.db().call("HSET", hot, "field" + write % 4_000, UUID.randomUUID());
        }
        return (lab.total("replication", "master_repl_offset") - before) * 1e3 / (System.nanoTime() - began);
    }
}
