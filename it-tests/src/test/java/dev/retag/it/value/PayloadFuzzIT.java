package dev.retag.it.value;

import static dev.retag.it.value.Workbench.COPY;
import static dev.retag.it.value.Workbench.KEY;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.retag.engine.value.format.Fingerprint;
import dev.retag.engine.value.types.Chunks;
import dev.retag.it.lab.Db;
import dev.retag.it.lab.Lab;
import dev.retag.it.lab.LabNode;
import dev.retag.it.lab.Seeds;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Longer and other runs: {@code -Dfuzz.values=1000 -Dfuzz.seed=2}. */
@Tag("every-server")
class PayloadFuzzIT {
    private static final int VALUES = Integer.getInteger("fuzz.values", 12);
    private static final long SEED = Seeds.of("fuzz.seed");
    private static final int WRITES = 40;

    @AutoClose
    final Lab lab = Lab.open();

    final Db db = lab.db();
    final Workbench bench = new Workbench(lab);
    final LabNode home = db.home(KEY);
    final LabNode homeOfCopy = db.home(COPY);

    @ParameterizedTest
    @ValueSource(strings = {"string", "list", "set", "zset", "hash", "stream"})
    void fingerprintsAreEqualExactlyWhenValuesAreAndChunksRebuildThem(String type) {
        Random random = new Random(SEED);
        int compared = 0;
        for (int value = 0; value < VALUES; value++) {
            Map<Object, Fingerprint> byContents = new HashMap<>();
            Map<Fingerprint, Object> byFingerprint = new HashMap<>();
            RandomWrites writes = new RandomWrites(random);
            db.call("DEL", KEY);
            chooseEncodings(home, random);
            chooseEncodings(homeOfCopy, random);
            for (int write = 1; write <= WRITES; write++) {
                home.pipeline(List.<Object[]>of(writes.next(type)));
                Fingerprint found = bench.dumped(KEY);
                if (found == null) {
                    continue;
                }
                String where = "seed %d, value %d, write %d".formatted(SEED, value, write);
                Object contents = bench.contents(KEY);
                assertThat(found.isOpaque()).as(where).isFalse();
                assertThat(byContents.computeIfAbsent(contents, any -> found))
                        .as(where)
                        .isEqualTo(found);
                assertThat(byFingerprint.computeIfAbsent(found, any -> contents))
                        .as(where)
                        .isEqualTo(contents);
                if (write % 10 == 0) {
                    db.call("RESTORE", COPY, 0, db.bytes("DUMP", KEY), "REPLACE");
                    assertThat(bench.dumped(COPY)).as(where).isEqualTo(found);
                    expectExactChunksOrAGoodReason();
                    compared++;
                }
            }
        }
        assertThat(compared).isGreaterThan(VALUES);
    }

    @Test
    void aHyperLogLogIsItsRegistersWhateverItsEncodingAndCachedCount() {
        homeOfCopy.call("CONFIG", "SET", "hll-sparse-max-bytes", 0);
        List<Fingerprint> seen = new ArrayList<>();
        for (int size : new int[] {1, 10, 500, 20_000}) {
            List<Integer> visitors = IntStream.range(0, size).boxed().toList();
            db.call("PFADD", KEY, visitors);
            db.call("DEL", COPY);
            db.call("PFADD", COPY, visitors);
            db.call("PFCOUNT", COPY);
            assertThat(db.bytes("GET", COPY)).isNotEqualTo(db.bytes("GET", KEY));
            assertThat(bench.dumped(COPY)).isEqualTo(bench.dumped(KEY));
            assertThat(seen).doesNotContain(bench.dumped(KEY));
            seen.add(bench.dumped(KEY));
            bench.expectExactChunks();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"Q8", "NOQUANT", "BIN"})
    void aVectorSetEqualsItsReorderedCopyAndNoOther(String quantization) {
        assumeTrue(!Lab.isValkey() && Lab.isAtLeast(8, 0), "needs vector sets");
        List<?> reduce = quantization.equals("Q8") ? List.of("REDUCE", 2) : List.of();
        for (int n = 0; n < 60; n++) {
            db.call("VADD", KEY, reduce, "VALUES", 3, n, 7 - n, 1, "m" + n, quantization);
        }
        List<Fingerprint> seen = new ArrayList<>();
        for (Object[] write : List.of(
                Db.command("VCARD", KEY),
                Db.command("VSETATTR", KEY, "m1", "{\"year\":1}"),
                Db.command("VSETATTR", KEY, "m1", "{\"year\":2}"),
                Db.command("VADD", KEY, reduce, "VALUES", 3, -9, -9, -9, "m2", quantization),
                Db.command("VADD", KEY, reduce, "VALUES", 3, -18, -18, -18, "m2", quantization),
                Db.command("VREM", KEY, "m3"))) {
            db.call(write);
            db.call("RESTORE", COPY, 0, db.bytes("DUMP", KEY), "REPLACE");
            assertThat(db.bytes("DUMP", COPY)).isNotEqualTo(db.bytes("DUMP", KEY));
            assertThat(bench.dumped(COPY)).isEqualTo(bench.dumped(KEY));
            seen.add(bench.dumped(KEY));
        }
        assertThat(seen).doesNotHaveDuplicates();
    }

    private void expectExactChunksOrAGoodReason() {
        try {
            bench.expectExactChunks();
        } catch (Chunks.Inexact e) {
            assertThat(e).hasMessageContaining("XNACK");
        }
    }

    /** Settings that a server does not have are refused, which is fine. */
    private static void chooseEncodings(LabNode node, Random random) {
        int entries = new int[] {0, 4, 512}[random.nextInt(3)];
        int bytes = random.nextBoolean() ? 64 : 100_000;
        List<Object[]> settings = new ArrayList<>();
        for (String prefix : List.of("hash-max-ziplist-", "zset-max-ziplist-", "set-max-listpack-")) {
            settings.add(Db.command("CONFIG", "SET", prefix + "entries", entries));
            settings.add(Db.command("CONFIG", "SET", prefix + "value", bytes));
        }
        settings.add(Db.command("CONFIG", "SET", "set-max-intset-entries", entries));
        settings.add(Db.command("CONFIG", "SET", "stream-node-max-entries", entries));
        settings.add(Db.command("CONFIG", "SET", "list-max-ziplist-size", random.nextBoolean() ? 2 : -5));
        settings.add(Db.command("CONFIG", "SET", "list-compress-depth", random.nextInt(2)));
        settings.add(Db.command("CONFIG", "SET", "rdbcompression", random.nextBoolean() ? "yes" : "no"));
        node.pipeline(settings);
    }
}
