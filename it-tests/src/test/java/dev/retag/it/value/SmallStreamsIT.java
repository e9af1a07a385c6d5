package dev.retag.it.value;

import static dev.retag.it.lab.Db.command;
import static dev.retag.it.lab.Orders.newName;
import static dev.retag.it.lab.Orders.oldName;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.retag.client.names.Key;
import dev.retag.engine.switchover.SwitchStep;
import dev.retag.engine.sync.SilentKeys;
import dev.retag.it.lab.Db;
import dev.retag.it.lab.Lab;
import dev.retag.it.lab.LabNode;
import dev.retag.it.lab.Oracle;
import dev.retag.it.lab.Orders;
import dev.retag.it.lab.Waits;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.assertj.core.api.InstanceOfAssertFactories;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a hold reads of many small streams, whose groups change with no invalidation. */
@Execution(ExecutionMode.CONCURRENT)
class SmallStreamsIT {
    private static final int STREAMS = SilentKeys.READ_IN_A_HOLD + 100;
    private static final String NO_MONITOR = "~* &* +@all -monitor";

    @AutoClose
    final Lab lab = Lab.open();

    final Db db = lab.db();

    @Test
    void monitorNamesThoseThatChanged() {
        copyStreams(true);
        assertThat(dumpsInTheHold(this::consume)).isBetween(4L, 30L);
    }

    @Test
    @Tag("every-server")
    void withoutMonitorOnlyTheNamesOnTheConsumersNodeAreRead() {
        lab.logInAs("mover", "secret", NO_MONITOR);
        copyStreams(true);
        long names = STREAMS + ordersWhoseNamesShareANode(true).count();
        assertThat(dumpsInTheHold(this::consume)).isBetween(names, names + 30);
    }

    @Test
    @Tag("every-server")
    void thoseWithoutGroupsAreNotReadAndNeedNoMonitor() {
        copyStreams(false);
        db.call("XGROUP", "CREATE", oldName(7, "events"), "g", 0);
        assertThat(dumpsInTheHold(() -> {
                    db.call("XREADGROUP", "GROUP", "g", "c", "STREAMS", oldName(7, "events"), ">");
                    assertThat(db.home(Orders.TAG).text("CLIENT", "LIST")).doesNotContain("cmd=monitor");
                }))
                .isBetween(2L, 30L);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aFirstGroupIsFoundEvenIfTheCountsAreReset(boolean reset) {
        copyStreams(false);
        dumpsInTheHold(() -> {
            db.call("XGROUP", "CREATE", oldName(7, "events"), "g", 0);
            if (reset) {
                db.home(Orders.TAG).call("CONFIG", "RESETSTAT");
            }
        });
        assertThat(db.call("XINFO", "GROUPS", newName(7, "events")))
                .asInstanceOf(InstanceOfAssertFactories.LIST)
                .hasSize(1);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aConsumerOfANewNameJustBeforeTheHoldIsAConflict(boolean monitor) {
        if (!monitor) {
            lab.logInAs("mover", "secret", NO_MONITOR);
        }
        copyStreams(true);
        List<Key> early = Stream.of(true, false)
                .map(shared ->
                        newName(ordersWhoseNamesShareANode(shared).findFirst().orElseThrow(), "events"))
                .toList();
        Consumer<SwitchStep> consume = step -> {
            if (step == SwitchStep.HOLD) {
                early.forEach(name -> db.call("XREADGROUP", "GROUP", "g", "c", "STREAMS", name, ">"));
            }
        };
        String said = lab.start(consume, "cutover", "--full-speed", "--max-hold", "60s")
                .await()
                .expectExit(3, 4)
                .said();
        for (Key name : early) {
            assertThat(said).contains(name.toString().replaceAll(".*(order:\\d+).*", "$1:events"));
            assertThat(db.list("XPENDING", name, "g", "-", "+", 9)).hasSize(1);
        }
    }

    @Test
    @Tag("every-server")
    void aClaimByABlockedConsumerThatWakesByTimeIsCopied() {
        assumeTrue(!Lab.isValkey() && Lab.isAtLeast(8, 4));
        copyStreams(true);
        Key stream = oldName(7, "events");
        db.call("XREADGROUP", "GROUP", "g", "first", "STREAMS", stream, ">");
        LabNode worker = lab.newDb().home(stream);
        CompletableFuture<Object> claim = CompletableFuture.supplyAsync(
                () -> worker.call(
                        "XREADGROUP", "GROUP", "g", "second", "BLOCK", 0, "CLAIM", 5_000, "STREAMS", stream, ">"),
                task -> new Thread(task).start());

        assertThat(dumpsInTheHold(claim::join)).isLessThan(30);

        assertThat(db.text("XPENDING", newName(7, "events"), "g")).contains("second");
    }

    private IntStream ordersWhoseNamesShareANode(boolean shared) {
        LabNode source = db.home(Orders.TAG);
        return IntStream.range(0, STREAMS)
                .filter(order -> db.home(newName(order, "events")).equals(source) == shared);
    }

    private void copyStreams(boolean groups) {
        db.bulk(IntStream.range(0, STREAMS)
                .mapToObj(order -> command("XADD", oldName(order, "events"), "1-1", "n", order)));
        if (groups) {
            db.bulk(IntStream.range(0, STREAMS)
                    .mapToObj(order -> command("XGROUP", "CREATE", oldName(order, "events"), "g", 0)));
        }
        lab.retag("run", "--full-speed", "--copy-only");
        lab.own(new HotApplication(
                lab, lab, Map.of(oldName(0, "n"), name -> List.<Object[]>of(command("INCR", name)))));
    }

    private void consume() {
        db.call("XREADGROUP", "GROUP", "g", "c", "STREAMS", oldName(7, "events"), ">");
        db.call("XGROUP", "SETID", oldName(8, "events"), "g", "$");
    }

    /** Makes a cutover with these writes just before its hold, and compares the two names of every stream. */
    private long dumpsInTheHold(Runnable lastWrites) {
        AtomicLong dumps = new AtomicLong();
        Consumer<SwitchStep> steps = step -> {
            if (step == SwitchStep.HOLD) {
                lastWrites.run();
                dumps.set(lab.calls("dump"));
            } else if (step == SwitchStep.COMMIT) {
                dumps.set(lab.calls("dump") - dumps.get());
            }
        };
        lab.start(steps, "cutover", "--full-speed", "--max-hold", "60s").await().expectExit(0);
        lab.oracle()
                .expect(
                        Oracle.renamed(lab.oracle().contents("{tenant:42}:*:events"), Orders::renamed),
                        "{tenant:42:*:events");
        Waits.until(
                "MONITOR to end",
                () -> !db.home(Orders.TAG).text("CLIENT", "LIST").contains("cmd=monitor"));
        return dumps.get();
    }
}
