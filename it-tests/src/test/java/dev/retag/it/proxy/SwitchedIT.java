package dev.retag.it.proxy;

import static org.assertj.core.api.Assertions.assertThat;

import dev.retag.client.names.Key;
import dev.retag.client.protocol.Catalogue;
import dev.retag.it.lab.Lab;
import dev.retag.it.lab.Orders;
import dev.retag.it.lab.Run;
import java.io.IOException;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** {@code --switched} starts only where the keys have moved, and by these rules. */
class SwitchedIT {
    private static final Key ITEMS = Orders.oldName(1, "items");

    @AutoClose
    final Lab lab = Lab.open();

    private String refusal(String plan, String... flags) {
        lab.plan(plan);
        Object[] all = Stream.concat(Stream.of("--switched"), Stream.of(flags)).toArray();
        String said = lab.attempt("proxy", Served.withPort(all)).expectExit(3).said();
        lab.plan(Orders.PLAN);
        return said;
    }

    private String lengthThroughAProxy() {
        Served proxy = Served.start(lab, "--switched");
        String length = proxy.connect().call("LLEN", ITEMS);
        ((Run) proxy.command()).stop().expectExit(0);
        return length;
    }

    private void migrate(Object... flags) {
        lab.retag(
                "migrate",
                Stream.concat(Stream.of("--writers-stopped", "--full-speed"), Stream.of(flags))
                        .toArray());
    }

    @Test
    void aJobThatNeverRanHereIsRefusedAndAnEmptyClusterHasAWayIn() {
        assertThat(refusal(Orders.PLAN)).contains("no key has one of its new names", "migrate --writers-stopped");
        lab.seed(2);
        assertThat(refusal(Orders.PLAN)).contains("still has its old name");
        lab.retag("run", "--full-speed");
        assertThat(refusal(Orders.PLAN.replace("job: tenant-42", "job: tenant-24")))
                .contains("still has its old name");

        lab.db().primaries().forEach(node -> node.call("FLUSHALL"));
        lab.plan(Orders.PLAN + "accept: [no-match]\n");
        migrate();
        assertThat(lengthThroughAProxy()).isEqualTo("0");
    }

    @Test
    void afterForgetTheKeysAreTheEvidenceAndThenTheCatalogue() {
        String typo = Orders.PLAN.replace("{tenant:42:order:", "{tenant:42:orders:");
        lab.seed(2);
        migrate();
        assertThat(refusal(typo)).contains("other rules");
        lab.retag("forget");
        assertThat(refusal(typo)).contains("no key has one of its new names");
        assertThat(lengthThroughAProxy()).isEqualTo("3");
        assertThat(refusal(Orders.PLAN.replace("}:order:<id>", "}:orders:<id>")))
                .contains("other rules");

        lab.db().call("RPUSH", ITEMS, "stray");
        assertThat(lengthThroughAProxy()).isEqualTo("3");
        lab.oracle().keys(Orders.NEW_NAMES).forEach(key -> lab.db().call("DEL", key));
        assertThat(lengthThroughAProxy()).isEqualTo("0");
    }

    @Test
    void theNoteOfAReleasedProxyStopsARollbackAndIsEvidenceAfterForget() {
        lab.seed(2);
        migrate();
        lab.db()
                .call(
                        "HSET",
                        "retag:{tenant-42}:switched",
                        "version",
                        1,
                        "plan",
                        lab.db().text("HGET", Orders.GATE, "plan"));
        assertThat(lab.attempt("rollback", "--writers-stopped").expectExit(3).said())
                .contains("release 0.2.0");
        migrate();
        lab.retag("forget");

        lab.faults().evict("retag:*:catalogue");
        lab.oracle().keys(Orders.NEW_NAMES).forEach(key -> lab.db().call("DEL", key));
        assertThat(lengthThroughAProxy()).isEqualTo("0");
    }

    @Test
    void theCatalogueOfALaterReleaseIsLeftAlone() {
        lab.db().call("HSET", Catalogue.keyIn(0), "version", 2);

        assertThat(lab.attempt("proxy", Served.withPort()).expectExit(3).said()).contains("newer retag");
    }

    @Test
    void theSmallestAclIsEnoughAndOneWithoutScanIsOnceTheJobIsEntered() throws IOException {
        String rights = AccessIT.smallestAcl() + " +cluster|nodes +scan +time";
        lab.seed(2);
        migrate();
        lab.logInAs("proxy", "secret", rights);
        assertThat(lengthThroughAProxy()).isEqualTo("3");
        lab.logInAs("admin", "secret", "~* &* +@all");
        lab.retag("forget");
        lab.faults().evict("retag:*:catalogue");
        lab.logInAs("proxy", "secret", rights + " -scan");
        assertThat(refusal(Orders.PLAN)).contains("+scan");
        lab.logInAs("proxy", "secret", rights);
        assertThat(lengthThroughAProxy()).isEqualTo("3");
        lab.logInAs("proxy", "secret", rights + " -scan");
        assertThat(lengthThroughAProxy()).isEqualTo("3");
    }

    @Test
    void keysThatMovedToAnotherClusterAreServedFromNoOther() {
        Lab target = lab.own(Lab.open());
        Lab stranger = lab.own(Lab.open());
        lab.seed(2);
        migrate("--target-url", target.url());
        assertThat(refusal(Orders.PLAN)).contains("Give that as --target-url");
        assertThat(refusal(Orders.PLAN, "--target-url", stranger.url())).contains("Give that as --target-url");
        lab.retag("forget");
        assertThat(Served.start(lab, "--switched", "--target-url", target.url())
                        .connect()
                        .call("LLEN", ITEMS))
                .isEqualTo("3");
        assertThat(refusal(Orders.PLAN)).contains("Give that as --target-url");
    }
}
