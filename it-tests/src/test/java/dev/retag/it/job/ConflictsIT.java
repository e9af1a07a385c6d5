package dev.retag.it.job;

import static dev.retag.it.job.Operator.FAST;
import static dev.retag.it.job.Operator.STOPPED;
import static dev.retag.it.job.Operator.conflicts;
import static dev.retag.it.job.Operator.cutOver;
import static dev.retag.it.job.Operator.expectCopied;
import static dev.retag.it.job.Operator.phase;
import static dev.retag.it.job.Operator.run;
import static dev.retag.it.lab.Db.command;
import static dev.retag.it.lab.Orders.newName;
import static dev.retag.it.lab.Orders.oldName;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.retag.cli.local.LocalCluster;
import dev.retag.client.names.Key;
import dev.retag.it.lab.Lab;
import dev.retag.it.lab.LabNode;
import dev.retag.it.lab.Oracle.Held;
import dev.retag.it.lab.Orders;
import dev.retag.it.lab.Outcome;
import dev.retag.it.lab.Run;
import dev.retag.it.lab.Tools;
import dev.retag.it.lab.Waits;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Writes under the idle names are kept, named, and settled only by the operator. */
@Execution(ExecutionMode.CONCURRENT)
class ConflictsIT {
    @AutoClose
    final Lab lab = Lab.open();

    final Path saved = lab.dir().resolve("losers.resp");

    @BeforeEach
    void copy() {
        lab.seed(20);
        run(lab);
    }

    @Test
    void anApplicationThatSwitchedEarlyLosesNoWriteToRunCutoverOrAbort() {
        writeNewNames();
        Map<Key, Held> theirs = lab.oracle().contents();

        Outcome report = lab.attempt("run", FAST).expectExit(4);
        assertThat(conflicts(report)).containsExactly(oldName(1, "items"), oldName(2, "note"), oldName(900, "head"));
        lab.attempt("cutover", STOPPED, FAST).expectExit(4);
        lab.attempt("migrate", STOPPED, FAST).expectExit(4);
        lab.attempt("abort", FAST).expectExit(4);

        lab.oracle().expect(theirs);
        assertThat(lab.retag("status").number("switched_slots")).isZero();
    }

    @Test
    void aConflictShowsTheTypeSizeAndDeadlineOfBothNamesAndNoValue() {
        lab.db().call("SET", newName(1, "items"), "confidential", "PXAT", 4_000_000_000_000L);

        Outcome report = lab.attempt("run", FAST).expectExit(4);

        JsonNode conflict = report.json().required("conflict_keys").required(0);
        assertThat(conflict.findValuesAsText("type")).containsExactly("list", "string");
        assertThat(conflict.findValuesAsText("deadline")).containsExactly("0", "4000000000000");
        assertThat(conflict.findValues("bytes")).hasSize(2).allMatch(bytes -> bytes.asLong() > 0);
        assertThat(report.said()).doesNotContain("confidential");
    }

    @Test
    void aCopyThatExpiredWhileItsOriginalWasExtendedIsNoConflict() {
        lab.db().call("PEXPIRE", oldName(1, "note"), 1500);
        run(lab);
        lab.db().call("SET", oldName(1, "note"), "renewed");
        Waits.until("the copy to expire", () -> lab.db().number("EXISTS", newName(1, "note")) == 0);

        run(lab);

        expectCopied(lab);
    }

    @Test
    void cleanupNamesAStragglersWritesAndDeletesNothing() {
        writeOldNamesAfterTheCutover();
        Map<Key, Held> both = lab.oracle().contents();

        Outcome report = lab.attempt("cleanup", FAST).expectExit(4);

        assertThat(conflicts(report)).containsExactly(oldName(1, "items"), oldName(900, "head"));
        lab.oracle().expect(both);
        assertThat(phase(lab)).isEqualTo("switched");
    }

    @ParameterizedTest
    @ValueSource(strings = {"old", "new"})
    void resolveSettlesStragglersAndLeavesEveryOtherLiveKeyAlone(String preferred) {
        writeOldNamesAfterTheCutover();
        List<Key> late = conflicts(lab.attempt("cleanup", FAST).expectExit(4));
        Map<Key, Held> wanted = lab.oracle().contents(Orders.NEW_NAMES);
        if (preferred.equals("old")) {
            Map<Key, Held> older = lab.oracle().contents(Orders.OLD_NAMES);
            late.forEach(name -> wanted.put(Orders.renamed(name), older.get(name)));
        }

        assertThat(resolve(preferred).number("resolved")).isEqualTo(2);

        assertThat(lab.retag("cleanup", FAST).text("phase")).isEqualTo("done");
        lab.oracle().expect(wanted);
    }

    @ParameterizedTest
    @ValueSource(strings = {"old", "new"})
    void theSavedFileBringsBackEveryLosingValueSmallOrBig(String preferred) throws Exception {
        lab.db().call("SET", oldName(5, "scan"), Operator.noise(1_200_000, 1), "EX", 86_400);
        lab.db()
                .bulk(IntStream.range(0, 1200)
                        .mapToObj(n -> command("HSET", oldName(5, "index"), n, Operator.noise(1000, n))));
        run(lab);
        writeNewNames();
        lab.db().call("APPEND", newName(5, "scan"), "more");
        lab.db().call("HDEL", newName(5, "index"), 7);
        String winners = preferred.equals("old") ? Orders.OLD_NAMES : Orders.NEW_NAMES;
        String losers = preferred.equals("old") ? Orders.NEW_NAMES : Orders.OLD_NAMES;
        Map<Key, Held> winning = lab.oracle().contents(winners);
        Map<Key, Held> losing = lab.oracle().contents(losers);

        assertThat(resolve(preferred).number("resolved")).isEqualTo(5);
        lab.oracle().expect(winning, winners);
        expectCopied(lab);
        assertThat(run(lab).number("copied")).isZero();

        for (LabNode node : lab.db().primaries()) {
            new ProcessBuilder(
                            Tools.require("redis-cli").toString(),
                            "-h",
                            LocalCluster.HOST,
                            "-p",
                            "" + node.port(),
                            "--pipe")
                    .redirectInput(saved.toFile())
                    .redirectErrorStream(true)
                    .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                    .start()
                    .waitFor();
        }
        assertThat(lab.oracle().contents(losers)).containsAllEntriesOf(losing);
        assertThat(Files.getPosixFilePermissions(saved)).isEqualTo(PosixFilePermissions.fromString("rw-------"));
    }

    @Test
    void resolveWithKeysSettlesOnlyThoseByEitherName() {
        writeNewNames();

        resolve("old", "--key", oldName(2, "note"));
        resolve("new", "--key", newName(1, "items"));

        assertThat(conflicts(lab.attempt("run", FAST).expectExit(4))).containsExactly(oldName(900, "head"));
        assertThat(lab.db().number("EXISTS", newName(2, "note"))).isOne();
        assertThat(lab.db().text("LINDEX", oldName(1, "items"), -1)).isEqualTo("paid");
    }

    @Test
    void resolveChangesNothingIfItCannotSaveOrIsGivenAStrangeKey() {
        writeNewNames();
        Map<Key, Held> before = lab.oracle().contents();

        lab.attempt("resolve", "--prefer", "old", "--save", lab.dir().resolve("absent/losers.resp"))
                .expectExit(2);
        lab.attempt("resolve", "--prefer", "old", "--save", saved, "--key", "unrelated")
                .expectExit(2);

        lab.oracle().expect(before);
    }

    @Test
    void aFollowerLendsItsLockToResolveAndThenCarriesOutTheCutover() {
        Run follower = lab.follow(FAST);
        writeNewNames();
        assertThat(conflicts(lab.attempt("cutover", STOPPED).expectExit(4))).hasSize(3);

        assertThat(resolve("new").number("resolved")).isEqualTo(3);
        lab.awaitSync(follower);
        cutOver(lab);

        follower.await().expectExit(0);
        expectCopied(lab);
    }

    private Outcome resolve(String preferred, Object... more) {
        return lab.retag(
                "resolve",
                Stream.concat(Stream.of("--prefer", preferred, "--save", saved, FAST), Stream.of(more))
                        .toArray());
    }

    private void writeNewNames() {
        lab.db().call("RPUSH", newName(1, "items"), "paid");
        lab.db().call("DEL", newName(2, "note"));
        lab.db().call("SET", newName(900, "head"), "a new order");
    }

    private void writeOldNamesAfterTheCutover() {
        cutOver(lab);
        lab.db().call("RPUSH", oldName(1, "items"), "late");
        lab.db().call("SET", oldName(900, "head"), "late");
        lab.db().call("RPUSH", newName(2, "items"), "ordinary");
        lab.db().call("DEL", newName(3, "head"));
    }
}
