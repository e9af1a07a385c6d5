package dev.retag.proxy.upstream;

import static org.assertj.core.api.Assertions.assertThat;

import dev.retag.proxy.route.Naming;
import dev.retag.proxy.route.Node;
import dev.retag.proxy.upstream.ReplicaProgress.Mark;
import java.util.List;
import org.junit.jupiter.api.Test;

class ReplicaProgressTest {
    private static final Node PRIMARY = new Node(false, "primary", 1);
    private static final Naming BEFORE = new Naming(List.of());
    private static final Naming AFTER = new Naming(List.of());

    private final ReplicaProgress replica = new ReplicaProgress();

    private void hear(Naming naming, long at, long primaryOffset, long replicaOffset) {
        replica.update(new Mark(PRIMARY, naming, 0, at, "a", primaryOffset), info("up", "a", replicaOffset));
    }

    private static String info(String link, String stream, long offset) {
        return "# Replication\r\nrole:slave\r\nmaster_link_status:" + link + "\r\nslave_repl_offset:" + offset
                + "\r\nmaster_replid:" + stream + "\r\n";
    }

    @Test
    void afterASwitchItMustReachAnOffsetThatWasGivenSince() {
        hear(BEFORE, 0, 100, 100);
        hear(BEFORE, 1, 150, 100);
        assertThat(replica.isCaughtUp(PRIMARY, BEFORE, 0, 2)).isTrue();
        assertThat(replica.isCaughtUp(PRIMARY, AFTER, 0, 2)).isFalse();

        hear(AFTER, 2, 200, 199);
        assertThat(replica.isCaughtUp(PRIMARY, AFTER, 0, 3)).isFalse();
        hear(AFTER, 3, 300, 200);
        assertThat(replica.isCaughtUp(PRIMARY, AFTER, 0, 4)).isTrue();
    }

    @Test
    void whatIsKnownHoldsForOnePrimaryAndTopologyAndForTwoSeconds() {
        hear(BEFORE, 0, 100, 100);

        assertThat(replica.isCaughtUp(PRIMARY, BEFORE, 0, ReplicaProgress.MAX_LAG - 1))
                .isTrue();
        assertThat(replica.isCaughtUp(PRIMARY, BEFORE, 0, ReplicaProgress.MAX_LAG))
                .isFalse();
        assertThat(replica.isCaughtUp(PRIMARY, BEFORE, 1, 1)).isFalse();
        assertThat(replica.isCaughtUp(new Node(false, "other", 1), BEFORE, 0, 1))
                .isFalse();
    }

    @Test
    void aBrokenLinkAnotherStreamOrAnErrorEndsItsUse() {
        for (String info : List.of(info("down", "a", 100), info("up", "b", 100), "LOADING Redis is loading")) {
            hear(BEFORE, 0, 100, 100);
            replica.update(new Mark(PRIMARY, BEFORE, 0, 1, "a", 100), info);
            assertThat(replica.isCaughtUp(PRIMARY, BEFORE, 0, 2)).isFalse();
        }
    }

    @Test
    void aDemotedPrimaryGivesNoMark() {
        assertThat(Mark.of(PRIMARY, BEFORE, 0, 0, "role:slave\r\nmaster_repl_offset:5\r\n"))
                .isNull();
        assertThat(Mark.of(PRIMARY, BEFORE, 0, 0, "role:master\r\nmaster_replid:a\r\nmaster_repl_offset:5\r\n"))
                .isEqualTo(new Mark(PRIMARY, BEFORE, 0, 0, "a", 5));
    }
}
