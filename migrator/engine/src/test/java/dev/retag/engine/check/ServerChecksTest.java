package dev.retag.engine.check;

import static org.assertj.core.api.Assertions.assertThat;

import dev.retag.engine.check.ServerChecks.Lead;
import dev.retag.engine.plan.Finding;
import dev.retag.engine.plan.Plan;
import dev.retag.engine.plan.Plans;
import dev.retag.engine.redis.wire.ServerNode;
import java.util.List;
import org.junit.jupiter.api.Test;

class ServerChecksTest {
    private static final Plan PLAN = Plans.of("{t}:<id> -> {t:<id>}");
    private static final ServerNode A = new ServerNode("a", "a", 1);
    private static final ServerNode B = new ServerNode("b", "b", 2);

    @Test
    void clocksThatDifferAreNamedWithoutStoppingTheJob() {
        Finding finding = ServerChecks.clockSkew(PLAN, List.of(new Lead(A, 0, 2), new Lead(B, 902, 905)))
                .orElseThrow();

        assertThat(finding.stops()).isTrue();
        assertThat(finding.examples()).containsExactly("b:2 is at least 900 ms ahead of a:1");
    }

    @Test
    void aSlowReplyIsNotClockSkew() {
        assertThat(ServerChecks.clockSkew(PLAN, List.of(new Lead(A, -3000, 2), new Lead(B, 0, 3000))))
                .isEmpty();
    }
}
