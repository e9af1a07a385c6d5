package dev.retag.engine.reconcile;

import static dev.retag.engine.reconcile.MemoryKeyStore.contents;
import static org.assertj.core.api.Assertions.assertThat;

import dev.retag.client.names.SlotSet;
import dev.retag.engine.FakeClock;
import dev.retag.engine.keyspace.KeyStore;
import dev.retag.engine.keyspace.Look;
import dev.retag.engine.keyspace.NamePair;
import dev.retag.engine.keyspace.SaveFile;
import dev.retag.engine.pace.Pacer;
import dev.retag.engine.reconcile.Outcome.Result;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SettlerTest {
    private static final Mirror MIRROR = new Mirror(pair -> {}, Set.of(), Look.BOTH);
    private static final Mirror DUAL_WRITES =
            new Mirror(pair -> {}, Set.of(Mirror.Option.DUAL_WRITES, Mirror.Option.ADOPT_COPIES), Look.BOTH);

    private static final KeyStore.OwnWrites FEED = new KeyStore.OwnWrites() {
        @Override
        public <T> T unreported(List<NamePair> pairs, Supplier<T> write) {
            return write.get();
        }
    };

    private final MemoryKeyStore store = new MemoryKeyStore();
    private final FakeClock clock = new FakeClock();
    private Settler settler = new Settler(store, clock, null);

    private Result settle(NamePair pair, Policy policy) {
        List<Outcome> outcomes = new ArrayList<>();
        settler.settleBig(List.of(pair), policy, Pacer.NONE, outcomes::add);
        return outcomes.get(outcomes.size() - 1).result();
    }

    private static Policy policy(String name) {
        return switch (name) {
            case "mirror" -> MIRROR;
            case "first copy" -> MIRROR.assumingAbsence();
            case "cleanup" -> new Delete(Delete.Names.OLD, SlotSet.NONE);
            case "look" -> new Delete(Delete.Names.OLD, SlotSet.NONE).onlyLooking();
            case "abort" -> new Delete(Delete.Names.COPIES, SlotSet.NONE);
            case "dual abort" -> new Delete(Delete.Names.COPIES_WITH_RECEIPTS, SlotSet.NONE);
            case "prefer live" -> new Prefer(MIRROR, false);
            case "compare" -> new Compare(true);
            default -> throw new IllegalArgumentException(name);
        };
    }

    /** Each row runs on small keys and on big ones, which must come to the same. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', nullValues = "-", useHeadersInDisplayName = true, textBlock = """
            policy      | live | standby | receipt | standby after | receipt after | conflict
            mirror      | a    | -       | -       | a             | a             | false
            mirror      | b    | a       | a       | b             | b             | false
            mirror      | -    | a       | a       | -             | -             | false
            mirror      | a    | a       | -       | a             | a             | false
            mirror      | a    | b       | a       | b             | a             | true
            mirror      | a    | -       | a       | -             | a             | true
            first copy  | a    | -       | -       | a             | a             | false
            first copy  | a    | a       | -       | a             | a             | false
            first copy  | a    | b       | -       | b             | -             | true
            first copy  | -    | b       | -       | b             | -             | true
            cleanup     | b    | a       | a       | -             | a             | false
            cleanup     | -    | a       | a       | -             | a             | false
            cleanup     | a    | a       | -       | -             | -             | false
            cleanup     | a    | b       | a       | b             | a             | true
            cleanup     | -    | a       | -       | a             | -             | true
            look        | b    | a       | a       | a             | a             | false
            look        | a    | b       | a       | b             | a             | true
            abort       | b    | a       | a       | -             | -             | false
            abort       | a    | b       | a       | b             | a             | true
            dual abort  | a    | a       | -       | a             | -             | false
            prefer live | a    | b       | a       | a             | a             | false
            prefer live | -    | b       | -       | -             | -             | false
            prefer live | b    | a       | a       | a             | a             | false
            compare     | a    | a       | -       | a             | -             | false
            compare     | b    | a       | a       | a             | a             | true
            """)
    void eachPolicyLeavesWhatItShould(
            String policy,
            String live,
            String standby,
            String receipt,
            String standbyAfter,
            String receiptAfter,
            boolean conflict) {
        List<UnaryOperator<String>> sizes =
                List.of(value -> value, value -> value == null ? null : value.toUpperCase(Locale.ROOT));
        for (UnaryOperator<String> size : sizes) {
            NamePair pair = store.put("k", size.apply(live), size.apply(standby), receipt);

            assertThat(settle(pair, policy(policy)) == Result.CONFLICT).isEqualTo(conflict);

            assertThat(store.live.get(pair)).isEqualTo(size.apply(live));
            assertThat(store.standby.get(pair)).isEqualTo(size.apply(standbyAfter));
            assertThat(store.receipts.get(pair).shared()).isEqualTo(contents(receiptAfter));
        }
    }

    @Test
    void aFirstCopyReadsOnlyTheLiveNameAndACleanupOnlyTheStandbyOne() {
        NamePair pair = store.put("k", "a", null, null);

        settle(pair, MIRROR.assumingAbsence());
        settle(pair, new Delete(Delete.Names.OLD, SlotSet.NONE));

        assertThat(store.readings).containsExactly("LIVE old:k", "STANDBY old:k");
    }

    @Test
    void aWriteBetweenTheReadingAndTheSetIsKept() {
        NamePair pair = store.put("k", "b", "a", "a");
        store.beforeWrite = () -> store.standby.put(pair, "c");

        assertThat(settle(pair, MIRROR)).isEqualTo(Result.CONFLICT);
        assertThat(store.standby).containsEntry(pair, "c");
    }

    @Test
    void underAFeedAWriteJustAfterRetagsOwnIsFoundByReadingBack() {
        settler = new Settler(store, clock, FEED);
        NamePair pair = store.put("k", "b", "a", "a");
        store.afterWrite = () -> store.standby.put(pair, "c");

        assertThat(settle(pair, MIRROR)).isEqualTo(Result.CONFLICT);
    }

    @Test
    void whereTheApplicationWritesBothNamesItIsGivenTimeForTheSecond() {
        NamePair pair = store.put("k", "b", "a", "a");
        long began = clock.millis();

        assertThat(settle(pair, DUAL_WRITES)).isEqualTo(Result.WRITTEN);

        assertThat(store.readings).hasSize(3);
        assertThat(clock.millis() - began).isEqualTo(50);
    }

    @Test
    void aNameThatTheApplicationHadWrittenIsAdoptedAndOutlivesAnAbort() {
        NamePair pair = store.put("k", "a", "a", null);

        settle(pair, DUAL_WRITES);
        settle(pair, new Delete(Delete.Names.COPIES_WITH_RECEIPTS, SlotSet.NONE));

        assertThat(store.standby).containsEntry(pair, "a");
    }

    @Test
    void aBigKeyIsLeftForItsLaneAndGetsOneTryThere() {
        NamePair pair = store.put("k", "A", null, null);
        List<Outcome> outcomes = new ArrayList<>();
        settler.settle(List.of(pair), MIRROR, Pacer.NONE, outcomes::add);
        assertThat(outcomes).extracting(Outcome::result).containsExactly(Result.BIG);

        store.duringBigRead = () -> store.live.put(pair, "B");
        assertThat(settle(pair, MIRROR)).isEqualTo(Result.CHANGING);
        assertThat(store.writes).isZero();
    }

    @Test
    void aLosingValueIsOnTheDiskBeforeItIsOverwritten(@TempDir Path dir) {
        NamePair pair = store.put("k", "a", "b", "a");
        Path path = dir.resolve("losers");
        try (SaveFile file = new SaveFile(path)) {
            settler = Settler.saving(store, clock, file);
            store.beforeWrite = () -> assertThat(path).content().endsWith("\r\nb\r\n");

            settle(pair, new Prefer(MIRROR, false));
        }
        assertThat(store.standby).containsEntry(pair, "a");
    }
}
