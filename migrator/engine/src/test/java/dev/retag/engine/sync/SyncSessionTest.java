package dev.retag.engine.sync;

import static dev.retag.engine.reconcile.MemoryKeyStore.pair;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.retag.engine.FakeClock;
import dev.retag.engine.Progress;
import dev.retag.engine.keyspace.KeyListing;
import dev.retag.engine.keyspace.Look;
import dev.retag.engine.keyspace.NamePair;
import dev.retag.engine.pace.Pacer;
import dev.retag.engine.pace.Pacing;
import dev.retag.engine.reconcile.MemoryKeyStore;
import dev.retag.engine.reconcile.Mirror;
import dev.retag.engine.redis.feed.ChangeBacklog;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class SyncSessionTest {
    private final FakeClock clock = new FakeClock();
    private final MemoryKeyStore store = new MemoryKeyStore();
    private final MemoryFeed feed = new MemoryFeed();
    private final ChangeBacklog<NamePair> backlog = feed.backlog();
    private final List<String> saved = new ArrayList<>();
    private final SyncSession session = new SyncSession(
            feed,
            store,
            null, // No key here gets a shadow, which needs a server.
            new Mirror(pair -> {}, Set.of(), Look.BOTH),
            new Pacing(Pacer.NONE, Pacer.NONE, new Progress(), clock),
            outcome -> {});

    private void write(String name, String value) {
        store.live.put(pair(name), value);
        backlog.add(pair(name));
    }

    private Checkpoint checkpoint(String stored, boolean untouched) {
        return new Checkpoint(stored, untouched, (text, keys) -> saved.add(text), clock);
    }

    /** A listing of one window, with {@code first} before its one batch. */
    private KeyListing listing(Consumer<KeyListing.Visitor> first, String... names) {
        return (position, pacer, visitor) -> {
            visitor.begin(!position.isEmpty());
            first.accept(visitor);
            visitor.visit(Stream.of(names).map(MemoryKeyStore::pair).toList());
            clock.sleep(Duration.ofSeconds(2));
            visitor.reached("end");
        };
    }

    @Test
    void aFirstCopyDoesNotMakeAgainACopyThatWasSettledOutOfTurnAndThenDeleted() {
        write("early", "a");
        store.put("other", "a", null, null);

        session.pass(
                listing(
                        visitor -> {
                            visitor.drainBacklog();
                            store.standby.remove(pair("early"));
                        },
                        "early",
                        "other"),
                2,
                Pacer.NONE,
                checkpoint("", true));

        assertThat(store.standby).containsOnlyKeys(pair("other"));
        assertThat(session.findings().conflicts().named()).containsExactly(pair("early"));
    }

    @Test
    void aResumedCopySkipsKeysWithReceiptsAndItsCheckpointCoversTheBigOnes() {
        store.put("done", "a", "a", "a");
        store.put("big", "B", null, null);
        store.afterWrite = () -> assertThat(saved).isEmpty();

        session.pass(listing(visitor -> {}, "done", "big"), 2, Pacer.NONE, checkpoint("40 somewhere", false));

        assertThat(store.readings).noneMatch(reading -> reading.endsWith("done"));
        assertThat(store.standby).containsEntry(pair("big"), "B");
        assertThat(saved).containsExactly("42 end");
    }

    @Test
    void otherKeysAreSettledWhileABigOneIsRead() {
        write("big", "A");
        List<String> seenMeanwhile = new ArrayList<>();
        store.duringBigRead = () -> {
            write("small", "b");
            clock.sleep(Duration.ofSeconds(3));
        };
        store.beforeWrite =
                () -> seenMeanwhile.add(store.standby.get(pair("small")) + " " + store.standby.get(pair("big")));

        session.finish();

        assertThat(seenMeanwhile).contains("b null");
        assertThat(store.standby).isEqualTo(store.live);
    }

    @Test
    void aHotKeyIsCopiedByItsSizeAndNotByItsWritesUntilItRestsOrASwitchIsNear() {
        store.bytesOfASmallKey = 380_000;
        for (int turn = 0; turn < 1000; turn++) {
            write("hot", turn % 3 == 0 ? "a" : turn % 3 == 1 ? "b" : "c");
            session.follow();
            clock.sleep(Duration.ofMillis(10));
        }
        assertThat(store.writes).isEqualTo(3);

        write("hot", "d");
        session.follow();
        clock.sleep(Duration.ofMillis(250));
        session.follow();
        assertThat(store.standby).containsEntry(pair("hot"), "d");

        write("hot", "e");
        session.follow();
        session.drain();
        assertThat(store.standby).containsEntry(pair("hot"), "e");
    }

    @Test
    void keysGoBackToTheBacklogIfTheWorkOnThemIsCutShort() {
        write("k", "a");
        store.beforeWrite = () -> {
            throw new IllegalStateException("cut short");
        };

        assertThatThrownBy(session::drain).hasMessage("cut short");

        assertThat(backlog.take()).containsExactly(pair("k"));
    }

    @Test
    void theEndOfAHoldNamesOnlyKeysThatSomeoneWrote() {
        store.put("touched", "a", "a", "a");
        backlog.add(pair("touched"));
        write("written", "a");

        assertThat(session.writtenSince(Pacer.NONE)).containsExactly(pair("written"));
    }

    @Test
    void moreConflictsThanAreNamedAreCountedAgainOnceTheNamedOnesGo() {
        List<NamePair> pairs = IntStream.range(0, 20_500)
                .mapToObj(n -> store.put("k" + n, "a", "b", "a"))
                .toList();
        Consumer<List<NamePair>> settle = some -> Pacer.NONE.inBatches(some, batch -> {
            batch.forEach(backlog::add);
            session.drain();
        });
        settle.accept(pairs);
        assertThat(session.findings().conflicts().count()).isEqualTo(20_500);
        assertThat(session.findings().needsRecount()).isFalse();

        store.standby.replaceAll((pair, value) -> "a");
        settle.accept(pairs);

        assertThat(session.findings().needsRecount()).isTrue();
    }
}
