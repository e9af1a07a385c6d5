package dev.retag.engine.sync;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.retag.client.names.SlotSet;
import dev.retag.engine.FakeClock;
import dev.retag.engine.Progress;
import dev.retag.engine.keyspace.KeyListing;
import dev.retag.engine.keyspace.NamePair;
import dev.retag.engine.pace.Pacer;
import dev.retag.engine.pace.Pacing;
import dev.retag.engine.reconcile.Delete;
import dev.retag.engine.reconcile.MemoryKeyStore;
import dev.retag.engine.redis.wire.TransientFault;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

class SweepSessionTest {
    private final FakeClock clock = new FakeClock();
    private final MemoryKeyStore store = new MemoryKeyStore();
    private final MemoryFeed feed = new MemoryFeed();
    private final AtomicLong deleted = new AtomicLong();
    private final SweepSession session = new SweepSession(
            feed,
            store,
            new Delete(Delete.Names.OLD, SlotSet.ALL),
            new Pacing(Pacer.NONE, Pacer.NONE, new Progress(), clock),
            deleted::addAndGet);
    private final NamePair first = store.put("first", "a", "a", "a");
    private final NamePair second = store.put("second", "b", "a", "a");

    /** A batch for each key, a second apart. */
    private KeyListing listing(NamePair... pairs) {
        return (position, pacer, visitor) -> {
            for (NamePair pair : pairs) {
                visitor.visit(List.of(pair));
                clock.sleep(Duration.ofSeconds(1));
            }
        };
    }

    private void writeOldName(NamePair pair) {
        store.standby.put(pair, "f");
        feed.onTheWay.add(pair);
    }

    private void expectOnlyTheSecondKept() {
        assertThat(store.standby).containsOnlyKeys(second).containsValue("f");
        assertThat(session.conflicts().named()).containsExactly(second);
        assertThat(deleted).hasValue(1);
    }

    @Test
    void keysThatNobodyWroteAreReadOnceAndDeleted() {
        session.look(listing(first, second));
        assertThat(store.standby).hasSize(2);

        session.deleteAll(listing(first, second));

        assertThat(store.standby).isEmpty();
        assertThat(deleted).hasValue(2);
        assertThat(store.readings).containsExactly("STANDBY old:first", "STANDBY old:second");
    }

    @Test
    void theLookFindsAWriteBehindItsCursor() {
        session.look((position, pacer, visitor) -> {
            visitor.visit(List.of(first, second));
            writeOldName(first);
        });

        assertThat(session.conflicts().named()).containsExactly(first);
    }

    @Test
    void aWriteAfterTheLookIsKeptAlthoughItsReportIsStillOnTheWay() {
        session.look(listing(first, second));
        writeOldName(second);

        session.deleteAll(listing(second, first));

        expectOnlyTheSecondKept();
    }

    @Test
    void aKeyThatComesBackUnderItsDeletesOwnReportIsKeptWhenTheListingRepeatsIt() {
        session.look(listing(second));
        store.afterWrite = () -> {
            store.standby.put(second, "f");
            store.afterWrite = () -> {};
        };

        session.deleteAll(listing(second, second));

        assertThat(store.standby).containsEntry(second, "f");
        assertThat(session.conflicts().named()).containsExactly(second);
    }

    @Test
    void aSilentKeyIsReadAgain() {
        store.silent.add(second);
        session.look(listing(first, second));
        store.standby.put(second, "f");

        session.deleteAll(listing(first, second));

        expectOnlyTheSecondKept();
    }

    @Test
    void withoutTrackingEveryKeyIsReadAgain() {
        feed.tracking = false;
        session.look(listing(first, second));
        store.standby.put(second, "f");

        session.deleteAll(listing(first, second));

        expectOnlyTheSecondKept();
    }

    @Test
    void deletingStopsOnceAPrimaryHasChanged() {
        session.look(listing(first, second));
        feed.confirmNodes = () -> {
            if (deleted.get() > 0) {
                throw TransientFault.change("a primary was replaced");
            }
        };

        assertThatThrownBy(() -> session.deleteAll(listing(first, second))).isInstanceOf(TransientFault.class);

        assertThat(store.standby).containsOnlyKeys(second);
    }

    @Test
    void theLookFindsADeletedOldNameUnlessTheNewOneIsGoneToo() {
        NamePair deletedLate = store.put("late", "a", null, "a");
        NamePair deletedTwice = store.put("twice", null, null, "a");
        NamePair createdLater = store.put("later", "a", null, null);

        session.look(listing(deletedLate, deletedTwice, createdLater));

        assertThat(session.conflicts().named()).containsExactly(deletedLate);
    }

    @Test
    void aDeleteByTheApplicationAmongTheCleanupsOwnIsAConflict() {
        store.silent.add(first);
        session.look(listing(first, second));
        store.afterWrite = () -> {
            store.standby.remove(second);
            feed.onTheWay.addAll(List.of(first, second));
        };

        session.deleteAll(listing(first, first));

        assertThat(store.standby).isEmpty();
        assertThat(session.conflicts().named()).containsExactly(second);
    }

    @Test
    void aDeleteWhoseReplyWasLostIsNotTakenForTheApplications() {
        store.silent.add(first);
        session.look(listing(first));
        store.beforeWrite = () -> {
            store.standby.remove(first);
            feed.onTheWay.add(first);
        };

        session.deleteAll(listing(first));

        assertThat(session.conflicts().count()).isZero();
    }
}
