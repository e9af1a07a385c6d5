package dev.retag.it.job;

import static dev.retag.it.job.Operator.FAST;
import static dev.retag.it.job.Operator.STOPPED;
import static dev.retag.it.job.Operator.cutOver;
import static dev.retag.it.job.Operator.expectCopied;
import static dev.retag.it.lab.Db.command;
import static dev.retag.it.lab.Orders.oldName;
import static org.assertj.core.api.Assertions.assertThat;

import dev.retag.client.names.Key;
import dev.retag.it.lab.Lab;
import dev.retag.it.lab.LabNode;
import dev.retag.it.lab.Oracle;
import dev.retag.it.lab.Orders;
import dev.retag.it.lab.Run;
import dev.retag.it.lab.Waits;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** Nothing that the change feed misses is missing after the cutover. */
@Execution(ExecutionMode.CONCURRENT)
class FollowIT {
    @AutoClose
    final Lab lab = Lab.open();

    Run follower;

    @BeforeEach
    void seed() {
        lab.seed(50);
        lab.seedEveryType();
    }

    @Test
    void writesDeletesRenamesAndDeadlinesReachTheNewNames() {
        follower = lab.follow(FAST);
        lab.db().call("RENAME", oldName(1, "head"), oldName(900, "head"));
        lab.db().call("PERSIST", oldName(2, "note"));
        lab.db().call("PEXPIREAT", oldName(3, "items"), 4_000_000_000_000L);
        lab.db().call("SET", oldName(4, "bids"), "another type");

        follower.until(
                "the changes",
                () -> lab.oracle()
                        .contents(Orders.NEW_NAMES)
                        .equals(Oracle.renamed(lab.oracle().contents(Orders.OLD_NAMES), Orders::renamed)));
        expectAnExactCutover();
    }

    @Test
    void changesToConsumerGroupsWhichNoFeedReportsAreSettledInTheHold() {
        follower = lab.follow(FAST);
        Key stream = oldName("s", "events");
        lab.db().call("XACK", stream, "shipping", "1-0");
        lab.db().call("XCLAIM", stream, "shipping", "yard", 0, "2-0");
        lab.db().call("XREADGROUP", "GROUP", "shipping", "dock", "STREAMS", stream, ">");
        lab.db().call("XGROUP", "DESTROY", oldName("s", "quiet"), "audit");
        lab.db().call("XSETID", oldName("s", "quiet"), "77-0");

        expectAnExactCutover();
    }

    @Test
    void changesMadeWhileTheFeedIsLostAreFoundByANewPass() {
        follower = lab.follow(FAST);
        lab.db()
                .home(Orders.TAG)
                .pipeline(List.of(
                        command("CLIENT", "KILL", "TYPE", "pubsub"),
                        command("DEL", oldName(9, "head")),
                        command("RPUSH", oldName(9, "items"), "unseen")));

        expectAnExactCutover();
    }

    @Test
    void copiesLostToAFlushAreMadeAgain() {
        follower = lab.follow(FAST);
        List<LabNode> bystanders = new ArrayList<>(lab.db().primaries());
        bystanders.removeAll(List.of(lab.db().home(Orders.TAG), lab.db().home(Orders.GATE)));
        bystanders.get(0).call("FLUSHALL");

        expectAnExactCutover();
        assertThat(follower.said()).contains("was flushed");
    }

    @Test
    void aBurstThatOverflowsTheBacklogLeadsToANewPass() {
        // However slowly the follower reads, neither the output limit nor the dead man's switch may end its feed first.
        lab.configure("client-output-buffer-limit", "pubsub 0 0 0");
        lab.logInAs("retag", "pw", "~* &* +@all -wait");
        follower = lab.follow(FAST);
        lab.retag("pause");
        follower.until("the pause", () -> lab.retag("status").out().contains("paused by the operator"));
        String longName = "x".repeat(20_000);
        lab.db()
                .bulk(IntStream.range(0, 1500)
                        .mapToObj(n -> oldName(n, longName))
                        .flatMap(name -> Stream.of(command("SET", name, 1), command("DEL", name))));
        lab.db().call("RPUSH", oldName(9, "items"), "after the burst");
        // The burst is larger than the backlog by more than the sockets can hold.
        Waits.until(
                "the feed to be sent",
                () -> lab.db()
                        .home(Orders.TAG)
                        .text("CLIENT", "LIST", "TYPE", "pubsub")
                        .lines()
                        .allMatch(client -> client.contains(" omem=0 ")));
        lab.retag("resume");

        expectAnExactCutover();
        assertThat(follower.said()).contains("than the backlog holds");
    }

    @Test
    void aCutoverOfAPausedJobSaysToResumeIt() {
        follower = lab.follow(FAST);
        lab.retag("pause");
        follower.until("the pause", () -> lab.retag("status").out().contains("paused by the operator"));

        assertThat(lab.attempt("cutover", STOPPED, "--max-duration", "20s")
                        .expectExit(3)
                        .said())
                .contains("resume");

        lab.retag("resume");
        expectAnExactCutover();
    }

    private void expectAnExactCutover() {
        assertThat(cutOver(lab).text("phase")).isEqualTo("switched");
        follower.await().expectExit(0);
        expectCopied(lab);
    }
}
