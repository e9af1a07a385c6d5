package dev.retag.proxy.metrics;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class LoopMetricsTest {
    private final LoopMetrics one = new LoopMetrics();
    private final LoopMetrics two = new LoopMetrics();
    private final Totals totals = new Totals(List.of(one, two));

    @Test
    void aLatencyOnABoundBelongsToItsBucketAndLoopsAddUp() {
        one.onAnswered(LoopMetrics.Kind.READ, 100_000);
        two.onAnswered(LoopMetrics.Kind.READ, 100_001);
        two.onAnswered(LoopMetrics.Kind.READ, 60_000_000_000L);
        two.onAnswered(LoopMetrics.Kind.WRITE, 1);

        Latencies reads = totals.latencies(LoopMetrics.Kind.READ);
        assertThat(Latencies.upperBounds()).startsWith(0.0001, 0.00025).endsWith(Double.POSITIVE_INFINITY);
        assertThat(reads.counts()).startsWith(1, 1, 0).endsWith(0, 1);
        assertThat(reads.seconds()).isEqualTo(60.000200001);
    }

    @Test
    void aScriptsOwnErrorNeverBecomesALabel() {
        for (String error : List.of("-OOM no room", "-OOM", "-SECRET 42", "-", "-OOMOOMOOMOOMOOMOOMOOMOOM")) {
            byte[] frame = ("+OK\r\n" + error + "\r\n").getBytes(ISO_8859_1);
            one.onError(frame, 5, frame.length);
        }

        assertThat(totals.errorsByCode())
                .containsEntry("OOM", 2L)
                .containsEntry("other", 3L)
                .containsEntry("ERR", 0L)
                .doesNotContainKey("SECRET");
    }

    @Test
    void endlessKindsOfFailureAreCountedInBoundedMemory() {
        IntStream.range(0, 3000).forEach(i -> one.onCrossSlot("job-" + i, "MSET", "client"));
        one.onCrossSlot("job-0", "MSET", "client");

        assertThat(totals.crossSlotByJob()).hasSize(Tally.MAX_LABELS + 1).containsEntry("other", 2000L);
        assertThat(one.unreported)
                .hasSize(100)
                .hasEntrySatisfying(
                        "job-0 MSET", failed -> assertThat(failed.errors()).isEqualTo(2));
    }
}
