package dev.retag.it.benchmark;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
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
        bench.addStreams(1_000);
        longestWaits("%,d keys and 1,000 streams with groups".formatted(keys), 100);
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
        latencyDuring("a copy", "--copy-only");
        latencyDuring("a copy with its verification");
    }

    private void latencyDuring(String work, String... flags) throws IOException, InterruptedException {
        Figures alone = new Figures();
        Figures beside = new Figures();
        Figures rate = new Figures();
        for (int run = 0; run < Bench.RUNS; run++) {
            bench.seedSmall(MILLION);
            try (Application application = new Application(bench.lab(), 2_000, false)) {
                Thread.sleep(2_000);
                application.takeLatencies();
                Thread.sleep(5_000);
                alone.add(application.takeLatencies().getValueAtPercentile(99) / 1e3);
                rate.add(MILLION / bench.retag("run", flags).seconds());
                beside.add(application.takeLatencies().getValueAtPercentile(99) / 1e3);
            }
        }
        Figures.report(
                "the application's p99 during " + work + " at the automatic pace",
                "within 2 ms of its p99 alone",
                beside.median() - alone.median() <= 2,
                "%s ms against %s ms, while copying %.0f keys/s".formatted(beside, alone, rate.median()));
    }
}
