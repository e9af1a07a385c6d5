package dev.retag.it.benchmark;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** retag against a plain script, as whole processes taking turns on the same data. */
class CopyBenchmark {
    private static final int MILLION = 1_000_000;
    private static final int LARGE_KEYS = 50_000;
    private static final int LARGE_BYTES = 16 << 10;

    @AutoClose
    final Bench bench = new Bench();

    @Test
    void smallKeys() throws Exception {
        Figures script = new Figures();
        Figures copy = new Figures();
        Figures verified = new Figures();
        Costs scriptCosts = new Costs(bench.lab());
        Costs copyCosts = new Costs(bench.lab());
        Costs verifiedCosts = new Costs(bench.lab());
        for (int run = 0; run < Bench.RUNS; run++) {
            bench.seedSmall(MILLION);
            script.add(scriptCosts.of(MILLION, bench::script));
            assertThat(bench.keys()).isEqualTo(2 * MILLION);

            bench.seedSmall(MILLION);
            copy.add(copyCosts.of(MILLION, () -> copy(MILLION)));

            bench.seedSmall(MILLION);
            verified.add(verifiedCosts.of(MILLION, () -> copyAndVerify(MILLION)));
        }
        double times = script.median() / copy.median();
        Figures.report(
                "copy of 1 million small keys",
                "1.5 times the script; aim 2.5",
                times >= 1.5,
                "%.2f times: %s s against %s s".formatted(times, copy, script));
        Figures.report(
                "copy and verification",
                "no slower than the script's copy",
                verified.median() <= script.median(),
                "%s s against %s s".formatted(verified, script));
        scriptCosts.report("the script");
        copyCosts.report("copy");
        verifiedCosts.report("copy and verification");
    }

    @Test
    void largeValues() throws Exception {
        Figures script = new Figures();
        Figures copy = new Figures();
        double megabytes = (double) LARGE_KEYS * LARGE_BYTES / 1e6;
        for (int run = 0; run < Bench.RUNS; run++) {
            bench.seedLarge(LARGE_KEYS, LARGE_BYTES);
            script.add(megabytes / bench.script());
            assertThat(bench.keys()).isEqualTo(2 * LARGE_KEYS);
            bench.seedLarge(LARGE_KEYS, LARGE_BYTES);
            copy.add(megabytes / copy(LARGE_KEYS));
        }
        Figures.report(
                "16 KB values",
                "at least the script's rate",
                copy.median() >= script.median(),
                "%s MB/s against %s MB/s".formatted(copy, script));
    }

    @Test
    void tenMillionKeys() throws Exception {
        Figures one = new Figures();
        Figures ten = new Figures();
        Costs oneCosts = new Costs(bench.lab());
        Costs tenCosts = new Costs(bench.lab());
        for (int run = 0; run < Bench.RUNS; run++) {
            bench.seedSmall(MILLION);
            one.add(oneCosts.of(MILLION, () -> copy(MILLION)));
            bench.seedSmall(10 * MILLION);
            ten.add(tenCosts.of(10 * MILLION, () -> copy(10 * MILLION)) / 10);
        }
        Figures.report(
                "10 million keys against 1 million, in a 256 MB heap",
                "time a key within 20%",
                ten.median() <= 1.2 * one.median(),
                "%s against %s microseconds a key".formatted(ten, one));
        oneCosts.report("1 million");
        tenCosts.report("10 million");
    }

    @Test
    void status() throws IOException, InterruptedException {
        bench.seedSmall(10_000);
        copy(10_000);
        Figures seconds = new Figures();
        for (int run = 0; run < 10; run++) {
            Bench.Timed status = bench.retag("status");
            assertThat(status.report().get("copied").asInt()).isEqualTo(10_000);
            seconds.add(status.seconds());
        }
        Figures.report("./retag status", "under 1 s", seconds.most() < 1, seconds + " s");
    }

    private double copyAndVerify(int keys) throws IOException, InterruptedException {
        Bench.Timed whole = bench.retag("run", "--full-speed");
        assertThat(whole.report().get("verified").asInt()).isEqualTo(keys);
        return whole.seconds();
    }

    private double copy(int keys) throws IOException, InterruptedException {
        Bench.Timed copy = bench.retag("run", "--copy-only", "--full-speed");
        assertThat(copy.report().get("copied").asInt()).isEqualTo(keys);
        return copy.seconds();
    }
}
