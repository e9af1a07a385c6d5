package dev.retag.engine.pace;

import static org.assertj.core.api.Assertions.assertThat;

import dev.retag.engine.redis.wire.ServerInfo;
import java.util.Map;
import org.junit.jupiter.api.Test;

class NodeLatencyTest {
    /** A node this far away, whose INFO gave these CPU times a second apart. */
    private static NodeLatency node(long roundTripMicros, String... userSeconds) {
        NodeLatency node = new NodeLatency();
        node.noteAnswer(3 * roundTripMicros);
        node.noteAnswer(roundTripMicros);
        for (int i = 0; i < userSeconds.length; i++) {
            node.noteCpu(
                    new ServerInfo(Map.of("used_cpu_sys", "2.5", "used_cpu_user", userSeconds[i])), i * 1_000_000_000L);
        }
        return node;
    }

    @Test
    void aDistantNodeIsNotBlamedForJitterWhileItIsMostlyIdle() {
        NodeLatency idle = node(4_000, "7.0", "7.2");

        assertThat(idle.delayIn(7_000)).isZero();
        assertThat(idle.delayIn(30_000)).isEqualTo(22_000);
    }

    @Test
    void theAllowanceIsTinyBesideTheServersAndBoundedFarAway() {
        assertThat(node(50, "7.0", "7.2").delayIn(2_100)).isEqualTo(2_000);
        assertThat(node(80_000, "7.0", "7.2").delayIn(100_000)).isEqualTo(15_000);
    }

    @Test
    void everyDelayCountsUnlessTheNodeIsShownToBeIdle() {
        assertThat(Map.of(
                        "busy", node(4_000, "7.0", "7.6"),
                        "read once", node(4_000, "7.0"),
                        "hides its CPU time", node(4_000, "", ""),
                        "gives a constant", node(4_000, "0", "0"),
                        "restarted", node(4_000, "7.0", "0.1")))
                .allSatisfy(
                        (why, node) -> assertThat(node.delayIn(7_000)).as(why).isEqualTo(3_000));
    }
}
