package dev.retag.it.job;

import static dev.retag.it.job.Operator.FAST;
import static dev.retag.it.job.Operator.STOPPED;
import static dev.retag.it.job.Operator.cutOver;
import static dev.retag.it.job.Operator.phase;
import static dev.retag.it.job.Operator.run;
import static dev.retag.it.lab.Orders.newName;
import static dev.retag.it.lab.Orders.oldName;
import static org.assertj.core.api.Assertions.assertThat;

import dev.retag.client.names.Key;
import dev.retag.engine.switchover.SwitchStep;
import dev.retag.it.lab.Lab;
import dev.retag.it.lab.Outcome;
import dev.retag.it.lab.Run;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Each hook here logs its name and the live side, and fails while a file of its name exists. */
class HooksIT {
    @AutoClose
    final Lab lab = Lab.open();

    final Path log = lab.dir().resolve("hooks.log");

    @BeforeEach
    void copy() {
        lab.seed(10);
        run(lab);
    }

    @Test
    void theyRunInOrderInBothDirectionsAndTheLastWriteBeforeTheHoldIsCarriedOver() throws IOException {
        lab.start(writeAt(SwitchStep.HOLD, oldName(1, "last")), "cutover", hooks())
                .await()
                .expectExit(0);
        expectCalls("hold old", "switch new", "release new");
        assertThat(lab.db().text("GET", newName(1, "last"))).isEqualTo("written");

        lab.start(writeAt(SwitchStep.HOLD, newName(2, "last")), "rollback", hooks())
                .await()
                .expectExit(0);
        expectCalls("hold new", "switch old", "release old");
        assertThat(lab.db().text("GET", oldName(2, "last"))).isEqualTo("written");
    }

    @Test
    void aFailedHoldReleasesAndSwitchesNothing() throws IOException {
        assertThat(failing("hold").text("error")).contains("--hold-cmd exited 1");
        expectCalls("hold old", "release old");
        assertThat(phase(lab)).isEqualTo("synced");

        cutOver(lab);
    }

    @Test
    void aWriterThatTheHoldMissedReleasesAndSwitchesNothing() throws IOException {
        lab.start(writeAt(SwitchStep.COMMIT, oldName(1, "last")), "cutover", hooks())
                .await()
                .expectExit(3);

        expectCalls("hold old", "release old");
        assertThat(phase(lab)).isEqualTo("synced");
    }

    @Test
    void aFailedSwitchDoesNotReleaseAndOnlyARerunWithHooksGoesOn() throws IOException {
        assertThat(failing("switch").text("error")).contains("--switch-cmd exited 1", "may still be held");
        expectCalls("hold old", "switch new");
        assertThat(lab.retag("status").text("unfinished_hooks")).isEqualTo("cutover");
        lab.attempt("cleanup").expectExit(3);
        lab.attempt("migrate", STOPPED).expectExit(3);

        lab.retag("cutover", hooks());

        expectCalls("switch new", "release new");
        assertThat(lab.retag("cleanup", FAST).text("phase")).isEqualTo("done");
    }

    @Test
    void aFailedSwitchCanBeRolledBackInstead() throws IOException {
        failing("switch");
        expectCalls("hold old", "switch new");

        lab.retag("rollback", hooks());

        expectCalls("hold new", "switch old", "release old");
        assertThat(lab.retag("status").text("unfinished_hooks")).isEmpty();
    }

    @Test
    void aFailedReleaseIsTriedAgainByARerunAndThenNoMore() throws IOException {
        assertThat(failing("release").text("error")).contains("--release-cmd exited 1", "may still be held");
        expectCalls("hold old", "switch new", "release new");

        lab.retag("migrate", hooks());
        expectCalls("switch new", "release new");

        lab.retag("migrate", hooks());
        assertThat(log).doesNotExist();
    }

    @Test
    void aFollowerStepsAsideForThemAndGoesOnIfTheyFail() throws IOException {
        Run follower = lab.follow(FAST);
        failing("hold");
        expectCalls("hold old", "release old");
        lab.awaitSync(follower);

        lab.retag("cutover", hooks());

        expectCalls("hold old", "switch new", "release new");
        follower.await().expectExit(0);
    }

    @Test
    void theyAreRefusedWithWaves() {
        lab.retag("run", FAST, "--waves", 2);

        assertThat(lab.attempt("cutover", hooks()).expectExit(2).text("error")).contains("waves");
        assertThat(log).doesNotExist();
    }

    private Object[] hooks() {
        return Stream.concat(
                        Stream.of(FAST),
                        Stream.of("hold", "switch", "release")
                                .flatMap(hook -> Stream.of(
                                        "--" + hook + "-cmd",
                                        "cd '%s' && echo %s $RETAG_HOOK_LIVE >> hooks.log && test ! -e %2$s"
                                                .formatted(lab.dir(), hook))))
                .toArray();
    }

    private Outcome failing(String hook) throws IOException {
        Path fault = Files.createFile(lab.dir().resolve(hook));
        Outcome outcome = lab.attempt("cutover", hooks()).expectExit(1);
        Files.delete(fault);
        return outcome;
    }

    private Consumer<SwitchStep> writeAt(SwitchStep wanted, Key key) {
        return step -> {
            if (step == wanted) {
                lab.db().call("SET", key, "written");
            }
        };
    }

    private void expectCalls(String... calls) throws IOException {
        assertThat(Files.readAllLines(log)).containsExactly(calls);
        Files.delete(log);
    }
}
