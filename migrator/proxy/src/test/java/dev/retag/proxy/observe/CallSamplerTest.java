package dev.retag.proxy.observe;

import static org.assertj.core.api.Assertions.assertThat;

import dev.retag.client.names.Key;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class CallSamplerTest {
    @Test
    void aRareOperationIsAlwaysPickedBesideAFrequentOneWhoseWeightsStillAddUp() {
        CallSampler sampler = new CallSampler();
        int frequent = CallSampler.hash(0, "mset", new Key[] {Key.of("{t}:page:1"), Key.of("{t}:page:2")});
        int rare = CallSampler.hash(0, "mset", new Key[] {Key.of("{t}:page:1"), Key.of("{t}:ledger:1")});

        int[] weights = IntStream.range(0, 1_000_000)
                .map(call -> sampler.weigh(frequent))
                .filter(weight -> weight > 0)
                .toArray();

        assertThat(weights.length).isLessThan(5_000);
        assertThat(IntStream.of(weights).sum()).isBetween(900_000, 1_100_000);
        assertThat(sampler.weigh(rare)).isOne();
        sampler.startPeriod();
        assertThat(sampler.weigh(frequent)).isOne();
    }
}
