package dev.retag.engine.reconcile;

import static org.assertj.core.api.Assertions.assertThat;

import dev.retag.engine.state.Contents;
import dev.retag.engine.state.Receipt;
import dev.retag.engine.value.format.Fingerprint;
import java.util.HexFormat;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ActionTest {
    private static final long NOW = 1_000_000;
    private static final Contents ABSENT = Contents.ABSENT;

    /** A value is a letter, with its deadline after an @ if it has one. The time is 1000000. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', useHeadersInDisplayName = true, textBlock = """
            live    | standby  | receipt   | absence explained | action
            a         | a         | a         | false | RECORD
            a         | a         | b         | false | RECORD
            a         | a         | -         | false | RECORD
            -         | -         | a         | false | RECORD
            -         | -         | -         | false | RECORD
            a         | -         | -         | false | COPY
            b         | a         | a         | false | COPY
            a@5000000 | a         | a         | false | COPY
            a@5000001 | a@5000000 | a@5000000 | false | COPY
            b         | a@5000999 | a@5000000 | false | COPY
            -         | a         | a         | false | DELETE
            -         | a@5000999 | a@5000000 | false | DELETE
            b         | -         | a@999999  | false | COPY
            b         | -         | a@1001000 | false | COPY
            a         | -         | a         | true  | COPY
            a@5000000 | a@5000003 | -         | false | COPY
            a         | -         | a         | false | CONFLICT
            b         | -         | a@1001001 | false | CONFLICT
            a         | b         | a         | false | CONFLICT
            a         | b         | a         | true  | CONFLICT
            a         | b         | -         | false | CONFLICT
            c         | b         | a         | false | CONFLICT
            c         | b         | a@999999  | false | CONFLICT
            -         | b         | a         | true  | CONFLICT
            -         | b         | -         | false | CONFLICT
            a@5000000 | a         | a@5000000 | false | CONFLICT
            a         | a@5000000 | a         | false | CONFLICT
            a@5000000 | a@5001000 | a@5000000 | false | CONFLICT
            """)
    void eachCaseOfTheTableHasItsAction(String live, String standby, String receipt, boolean explained, Action action) {
        Receipt recorded = Receipt.NONE.recording(contents(receipt));

        assertThat(Action.decide(contents(live), contents(standby), recorded, NOW, explained))
                .isEqualTo(action);
    }

    @Test
    void whileAWriteIsOnItsWayTheFollowerMayHoldWhatWasThereOrWhatWasSent() {
        Receipt writing = Receipt.NONE.writing(contents("a"), contents("b"));

        assertThat(Stream.of("a", "b", "d", "-").map(standby -> decide(contents("c"), contents(standby), writing, NOW)))
                .containsExactly(Action.COPY, Action.COPY, Action.CONFLICT, Action.CONFLICT);
        assertThat(decide(contents("c"), ABSENT, Receipt.NONE.writing(contents("a"), ABSENT), NOW))
                .isEqualTo(Action.COPY);
    }

    @Test
    void twoSerializationsOfOneValueAreKeptWhicheverLeads() {
        Receipt twoForms = Receipt.NONE.withTwoForms(contents("a"), contents("b"));

        assertThat(decide(contents("a"), contents("b"), twoForms, NOW)).isEqualTo(Action.KEEP);
        assertThat(decide(contents("b"), contents("a"), twoForms, NOW)).isEqualTo(Action.KEEP);
        assertThat(decide(contents("c"), contents("b"), twoForms, NOW)).isEqualTo(Action.COPY);
        assertThat(decide(contents("a"), contents("c"), twoForms, NOW)).isEqualTo(Action.CONFLICT);
    }

    @Test
    void aFollowerMayLoseAHashFieldOnlyOnceThatFieldIsDue() {
        byte[] hash =
                HexFormat.of().parseHex("1800409452a303000003010161c00100c0030043e901620374776f0e00066959aa38dde6d1");
        long due = 4_000_000_000_000L;
        Receipt receipt = Receipt.NONE.recording(new Contents(Fingerprint.of(hash, NOW), 0));
        Contents shrunk = new Contents(Fingerprint.of(hash, due + 1), 0);

        assertThat(decide(contents("a"), shrunk, receipt, due + 1)).isEqualTo(Action.COPY);
        assertThat(decide(contents("a"), shrunk, receipt, due - 60_000)).isEqualTo(Action.CONFLICT);
    }

    private static Action decide(Contents live, Contents standby, Receipt receipt, long now) {
        return Action.decide(live, standby, receipt, now, false);
    }

    private static Contents contents(String text) {
        if (text.equals("-")) {
            return ABSENT;
        }
        Fingerprint value = Fingerprint.decode(
                HexFormat.of().parseHex("11" + text.substring(0, 1).repeat(32)));
        return new Contents(value, text.contains("@") ? Long.parseLong(text.substring(2)) : 0);
    }
}
