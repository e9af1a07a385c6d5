package dev.retag.it.job;

import static dev.retag.it.job.Operator.FAST;
import static dev.retag.it.job.Operator.expectCopied;
import static dev.retag.it.job.Operator.run;
import static dev.retag.it.lab.Db.command;
import static dev.retag.it.lab.Orders.newName;
import static dev.retag.it.lab.Orders.oldName;
import static org.assertj.core.api.Assertions.assertThat;

import dev.retag.client.names.Key;
import dev.retag.client.names.SlotSet;
import dev.retag.engine.redis.cluster.Cluster;
import dev.retag.engine.redis.cluster.KeyPages;
import dev.retag.engine.redis.cluster.KeyScan;
import dev.retag.engine.redis.feed.RecordedScan;
import dev.retag.it.lab.Lab;
import dev.retag.it.lab.Orders;
import dev.retag.it.lab.Run;
import dev.retag.it.lab.Waits;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A wave's first copy takes its names from the scan of the checks, and misses no key that was created since. */
@Execution(ExecutionMode.CONCURRENT)
class RecordedScanIT {
    private static final KeyScan.Scope SCOPE = new KeyScan.Scope(
            Key.of("*" + Orders.TAG + "*"), SlotSet.of(Key.of(Orders.TAG).slot()));
    private static final int EVERY_PAGE = Integer.MAX_VALUE;

    @AutoClose
    final Lab lab = Lab.open();

    @Test
    void aRunListsTheSourceOnce() {
        lab.seed(10_000);
        long before = lab.calls("scan");

        run(lab);

        // A page has at most 2,000 names, so one listing takes 20 or a few more.
        assertThat(lab.calls("scan") - before).isBetween(20L, 39L);
        expectCopied(lab);
    }

    @Test
    @Tag("every-server")
    void keysThatAreCreatedBetweenTheChecksAndTheCopyAreCopied() {
        lab.seed(2_000);
        Run runner = lab.start("run", FAST);
        int created = createUntilTheGateOpens(runner, n -> oldName(n, "late"), "value");

        runner.await().expectExit(0);
        assertThat(lab.oracle().keys(Orders.NEW_NAMES + ":late"))
                .containsAll(IntStream.range(0, created)
                        .mapToObj(n -> newName(n, "late"))
                        .toList());
    }

    @Test
    void stayingKeysThatAreCreatedMeanwhileAreSearchedForStoredNames() {
        lab.seed(2_000);
        Run runner = lab.start("run", FAST);
        int created = createUntilTheGateOpens(runner, n -> Key.of("index:" + n + Orders.TAG), oldName(5, "head"));

        assertThat(runner.await().expectExit(3).json().findParents("code"))
                .filteredOn(finding -> finding.required("code").asText().equals("stored-reference"))
                .singleElement()
                .satisfies(
                        finding -> assertThat(finding.required("count").asInt()).isBetween(created, created + 1));
    }

    @Test
    void aRefusedJobHasWrittenNothingAndLeavesNoFeed() {
        lab.seed(20);
        lab.db().call("SET", newName(1, "head"), "theirs");
        long writes = lab.total("persistence", "rdb_changes_since_last_save");

        lab.attempt("run", FAST).expectExit(3);

        assertThat(lab.total("persistence", "rdb_changes_since_last_save")).isEqualTo(writes);
        Waits.until("the feed to end", () -> lab.total("clients", "tracking_clients") == 0);
    }

    @ParameterizedTest
    @Tag("every-server")
    @ValueSource(ints = {0, 3, EVERY_PAGE})
    void everyKeyIsListedOnceWhateverPartWasKept(int pagesKept) {
        lab.seed(1_000);
        Cluster cluster = lab.connect();
        RecordedScan recording = record(cluster, pagesKept);
        lab.db().bulk(IntStream.range(0, 700).mapToObj(n -> command("SET", "late:" + n + Orders.TAG, "value")));
        lab.db().bulk(IntStream.range(0, 300).mapToObj(n -> command("RPUSH", oldName(n, "items"), "changed")));
        List<Key> all = lab.oracle().keys("*");
        long scans = lab.calls("scan");

        assertThat(replay(cluster, recording).stream().sorted())
                .containsExactlyElementsOf(all.stream().sorted().toList());

        assertThat(lab.calls("scan") == scans).isEqualTo(pagesKept == EVERY_PAGE);
    }

    @Test
    void afterALostFeedTheKeysAreListedAgain() {
        lab.seed(100);
        Cluster cluster = lab.connect();
        RecordedScan recording = record(cluster, EVERY_PAGE);
        lab.db().home(Orders.TAG).call("CLIENT", "KILL", "TYPE", "pubsub");
        lab.db().call("SET", oldName(1, "unseen"), "value");

        assertThat(replay(cluster, recording)).hasSize(401).contains(oldName(1, "unseen"));
    }

    @Test
    void afterTheSlotHasMovedTheKeysAreListedAgain() {
        lab.seed(100);
        Cluster cluster = lab.connect();
        RecordedScan recording = record(cluster, EVERY_PAGE);
        lab.faults().moveSlot(Orders.TAG);
        lab.db().call("SET", oldName(1, "unseen"), "value");
        cluster.refresh();

        assertThat(replay(cluster, recording)).hasSize(401).contains(oldName(1, "unseen"));
    }

    /** Returns how many are sure to have come before the gate, which opens just before the copy. */
    private int createUntilTheGateOpens(Run runner, IntFunction<Key> name, Object value) {
        int created = 0;
        while (runner.isRunning() && lab.db().number("EXISTS", Orders.GATE) == 0) {
            lab.db().call("SET", name.apply(created++), value);
        }
        assertThat(created).isGreaterThan(1);
        return created - 1;
    }

    private RecordedScan record(Cluster cluster, int pagesKept) {
        RecordedScan recording = lab.own(new RecordedScan());
        recording.begin(cluster, SCOPE.slots(), name -> name.toString().contains(Orders.TAG));
        try (KeyScan scan = new KeyScan(cluster, SCOPE, "")) {
            List<Key> page = scan.next();
            for (int kept = 0; page != null && kept < pagesKept; kept++) {
                recording.add(page, scan.position());
                page = scan.next();
            }
        }
        return recording;
    }

    private static List<Key> replay(Cluster cluster, RecordedScan recording) {
        List<Key> names = new ArrayList<>();
        try (KeyPages pages = recording.replay().open(cluster, SCOPE, "", () -> 500)) {
            for (List<Key> page = pages.next(); page != null; page = pages.next()) {
                names.addAll(page);
            }
        }
        return names;
    }
}
