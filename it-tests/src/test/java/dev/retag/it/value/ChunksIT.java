package dev.retag.it.value;

import static dev.retag.it.lab.Db.command;
import static dev.retag.it.value.Workbench.COPY;
import static dev.retag.it.value.Workbench.KEY;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.retag.client.names.Key;
import dev.retag.client.names.Mapping;
import dev.retag.client.names.Rule;
import dev.retag.engine.redis.wire.Commands;
import dev.retag.engine.redis.wire.ServerReply;
import dev.retag.engine.value.format.Fingerprint;
import dev.retag.engine.value.references.References;
import dev.retag.engine.value.types.Chunks;
import dev.retag.it.lab.Db;
import dev.retag.it.lab.Lab;
import dev.retag.it.lab.Waits;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

@Tag("every-server")
class ChunksIT {
    @AutoClose
    final Lab lab = Lab.open();

    final Db db = lab.db();
    final Workbench bench = new Workbench(lab);

    @ParameterizedTest
    @EnumSource
    void aValueOfManyChunksIsRebuiltExactly(BigValue type) {
        type.fill(db, KEY, 4000, 80);
        bench.expectExactChunks();
    }

    @ParameterizedTest
    @EnumSource
    void chunksStaySmallWhenLargeElementsFollowSmallOnes(BigValue type) {
        type.fill(db, KEY, 700, 1);
        db.bulk(IntStream.range(700, 820).mapToObj(n -> type.add(KEY, n, 64 << 10)));

        assertThat(bench.copy()).isEqualTo(bench.dumped(COPY)).isEqualTo(bench.dumped(KEY));
        assertThat(bench.largestReply()).isLessThan(2 << 20);
        assertThat(bench.largestCommand()).isLessThan(512 << 10);
    }

    @ParameterizedTest
    @EnumSource
    void aKeyThatGrowsGoesOrChangesTypeMidwayIsReportedAsChanged(BigValue type) {
        Runnable grow = () -> db.call(type.add(KEY, 9999, 1));
        Runnable delete = () -> db.call("DEL", KEY);
        Runnable replace = () -> {
            delete.run();
            db.call(type == BigValue.LIST ? "SADD" : "RPUSH", KEY, "other");
        };
        for (Runnable write : List.of(grow, delete, replace)) {
            delete.run();
            type.fill(db, KEY, 600, 2000);
            Commands disturbed = before(type == BigValue.STREAM ? 7 : 4, write);
            assertThatExceptionOfType(Chunks.Changed.class).isThrownBy(() -> bench.read(disturbed));
        }
    }

    @Test
    void anAcknowledgementMidwayIsReportedAsChangedThoughNoWatchSeesIt() {
        BigValue.STREAM.fill(db, KEY, 600, 1);
        Commands disturbed = before(7, () -> db.call("XACK", KEY, "billing", "9-1"));
        assertThatExceptionOfType(Chunks.Changed.class).isThrownBy(() -> bench.read(disturbed));
    }

    @Test
    void membersThatAScanRepeatsCountOnce() {
        BigValue.SET.fill(db, KEY, 3000, 1);
        AtomicInteger calls = new AtomicInteger();
        List<ServerReply> last = new ArrayList<>();
        Commands stuttering = commands -> {
            if (calls.incrementAndGet() != 8) {
                last.clear();
                last.addAll(bench.cluster().callAll(commands));
            }
            return List.copyOf(last);
        };
        assertThat(bench.read(stuttering)).isEqualTo(bench.dumped(KEY));
        assertThat(calls).hasValueGreaterThan(10);
    }

    @Test
    void fieldsThatExpireMidwayAreNoChange() {
        assumeTrue(Lab.hasFieldDeadlines(), "needs field deadlines");
        db.bulk(IntStream.range(0, 4000).mapToObj(n -> command("HSET", KEY, n, "v")));
        List<Integer> most = IntStream.range(200, 4000).boxed().toList();
        db.call("HPEXPIRE", KEY, 1500, "FIELDS", most.size(), most);
        Fingerprint whole = bench.dumped(KEY);

        Fingerprint read = bench.read(before(12, () -> Waits.until("expiry", () -> db.number("HLEN", KEY) == 200)));

        assertThat(whole.couldBecome(read, System.currentTimeMillis())).isTrue();
        assertThat(read.couldBecome(bench.dumped(KEY), System.currentTimeMillis()))
                .isTrue();
    }

    @Test
    void streamsWithNothingLeftButTheirHistoryAreRebuilt() {
        db.call("XADD", KEY, "MAXLEN", 0, "7-7", "a", "b");
        bench.expectExactChunks();

        db.call("DEL", KEY);
        BigValue.STREAM.fill(db, KEY, 1500, 1);
        db.call("XTRIM", KEY, "MAXLEN", 0);
        bench.expectExactChunks();

        db.call("XADD", KEY, "18446744073709551615-18446744073709551615", "the", "end");
        db.call("XREADGROUP", "GROUP", "billing", "last", "STREAMS", KEY, ">");
        bench.expectExactChunks();
    }

    @Test
    void anEntryTooWideForAScriptCanBeReadButNotCopied() {
        db.call("XADD", KEY, "1-1", IntStream.range(0, 5000).boxed().toList());
        assertThat(bench.read(bench.cluster())).isEqualTo(bench.dumped(KEY));
        assertThatExceptionOfType(Chunks.Inexact.class).isThrownBy(bench::copy).withMessageContaining("1-1");
    }

    @Test
    void whatNoCommandListsIsNotCopiedInChunks() {
        assumeTrue(!Lab.isValkey() && Lab.isAtLeast(8, 8), "needs idempotent producers and arrays");
        db.call("XADD", KEY, "IDMP", "producer", "first", "*", "a", "b");
        assertThat(bench.read(bench.cluster())).isEqualTo(bench.dumped(KEY));
        assertThatExceptionOfType(Chunks.Inexact.class).isThrownBy(bench::copy).withMessageContaining("idempotent");

        db.call("DEL", KEY);
        db.call("ARSET", KEY, 0, "a");
        assertThatExceptionOfType(Chunks.Inexact.class).isThrownBy(bench::copy).withMessageContaining("array");
    }

    @ParameterizedTest
    @EnumSource
    void aUserWhoMayNotRunScriptsCanStillRead(BigValue type) {
        type.fill(db, KEY, 1000, 1);
        lab.logInAs("reader", "secret", "~* +@all -@write -@scripting");
        assertThat(bench.read(new Workbench(lab).cluster())).isEqualTo(bench.dumped(KEY));
    }

    @Test
    void aStoredNameIsFoundWhereTwoPiecesOfAStringMeet() {
        References references = References.of(Mapping.of(List.of(), List.of(new Rule("{t}:<id>:end", "{<id>}:end"))));
        db.call("SETRANGE", KEY, (256 << 10) - 4, "{t}:12345:end");
        List<Key> found = new ArrayList<>();
        var unused = Chunks.read(bench.cluster(), KEY, 0, element -> found.add(references.find(element)));
        assertThat(found).containsExactly(null, Key.of("{t}:12345:end"));
    }

    @Test
    void anAbsentKeyHasNoFingerprintAndAnEmptyStringHasOne() {
        assertThat(bench.copy()).isNull();
        db.call("SET", KEY, "");
        bench.expectExactChunks();
    }

    /** The cluster, with something done just before the nth pipeline. */
    private Commands before(int nth, Runnable change) {
        AtomicInteger calls = new AtomicInteger();
        return commands -> {
            if (calls.incrementAndGet() == nth) {
                change.run();
            }
            return bench.cluster().callAll(commands);
        };
    }
}
