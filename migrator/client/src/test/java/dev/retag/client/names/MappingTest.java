package dev.retag.client.names;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class MappingTest {
    private static Mapping rule(String from, String to) {
        return Mapping.of(List.of(), List.of(new Rule(from, to)));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {t}:order:<id>:<rest*> | {t:order:<id>}:<rest>  | {t}:order:7:a:b | {t:order:7}:a:b
            <a>-<b>                | {<b>}:<a>              | 1-2-3           | {2-3}:1
            <a>-<b>                | {<b>-<a>}              | x-y-z           | {y-z-x}
            q:<job*>:<part>        | {<job>}:<part>         | q:a:b:lock      | {a:b}:lock
            <id>                   | {<id>}-<id>-end        | a}-b            | {a}-b}-a}-b-end
            q:<rest*>              | {<rest>}:<rest*>       | q:a}:b          | {a}:b}:a}:b
            e:<id>                 | {e:<id%64>}:<id>       | e:123456789     | {e:3}:123456789
            e:<id>                 | {e}<id%64><id>         | e:123456789     | {e}3123456789
            <a>:<b>                | {<a><b>}:<a>:<b>       | x:yz            | {xyz}:x:yz
            <q>\\x06\\x16<n>       | {<q>}\\<\\\\<n>        | mail\\x06\\x163 | {mail}<\\\\3
            same:<id>              | same:<id>              | same:1          | same:1
            """)
    void aKeyMovesAndComesBack(String from, String to, String oldName, String newName) {
        Mapping mapping = rule(from, to);

        assertThat(mapping.forward(Key.parse(oldName))).isEqualTo(Key.parse(newName));
        assertThat(mapping.back(Key.parse(newName))).isEqualTo(Key.parse(oldName));
        assertThat(mapping.targets().get(0).matches(Key.parse(newName))).isTrue();
    }

    @Test
    void keepComesFirstAndThenTheFirstMatchingRule() {
        Mapping mapping =
                Mapping.of(List.of("a:sequence"), List.of(new Rule("a:<id>", "x:<id>"), new Rule("a:<r*>", "y:<r>")));

        assertThat(mapping.ruleOf(Key.of("a:sequence"))).isEqualTo(Mapping.KEPT);
        assertThat(mapping.ruleOf(Key.of("a:1"))).isZero();
        assertThat(mapping.ruleOf(Key.of("a:1:2"))).isOne();
        assertThat(mapping.ruleOf(Key.of("b:1"))).isEqualTo(Mapping.UNMATCHED);
        assertThat(mapping.forward(Key.of("a:sequence"))).isNull();
        assertThat(mapping.back(Key.of("x:sequence"))).isNull();
        assertThat(mapping.back(Key.of("y:1"))).isNull();
    }

    @Test
    void ofTwoKeysWithOneNewNameOnlyOneComesBack() {
        Mapping mapping =
                Mapping.of(List.of(), List.of(new Rule("order:<id>", "{x:<id>}"), new Rule("cart:<id>", "{x:<id>}")));

        assertThat(mapping.back(mapping.forward(Key.of("cart:1")))).isEqualTo(Key.of("order:1"));
    }

    @Test
    void aNameWithTheWrongBucketIsNotANewName() {
        Mapping mapping = rule("e:<id>", "{e:<id%64>}:<id>");

        for (String name : List.of("{e:4}:123456789", "{e:03}:123456789", "{e:x}:123456789")) {
            assertThat(mapping.back(Key.of(name))).isNull();
            assertThat(mapping.targets().get(0).matches(Key.of(name))).isFalse();
        }
    }

    @Test
    void retagsOwnKeysNeitherMoveNorAreLandedOn() {
        Mapping mapping = rule("<a>:<rest*>", "<rest>:<a>");

        assertThat(mapping.forward(Key.of("retag:{job}:gate"))).isNull();
        assertThat(mapping.ruleOf(Key.of("retag:{job}:gate"))).isEqualTo(Mapping.KEPT);
        assertThat(mapping.back(mapping.forward(Key.of("gate:retag:{job}")))).isNull();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            a:<id>:<r*> | {<id>}        | TO   | leaves out <r>                   | Add <r>
            a:<id>      | {<id%8>}      | TO   | only as a bucket                 | Add <id>
            a:<id>      | {<id>}:<ib>   | TO   | <ib>, which "from" does not      | Use one of <id>
            a:<id>      | {<id*>}       | TO   | without the *                    | Write <id>
            <a>:<b>     | {<a><b>}      | TO   | nothing between <a>              | separator
            a:<id>      | <id%0>:<id>   | TO   | no buckets                       | from 1 up
            a:<id>      | retag:<id>    | TO   | reserved                         | another prefix
            <a*>:<b*>   | <a>:<b>       | FROM | a second placeholder with *      | one placeholder only
            <a><b*>     | <a>:<b>       | FROM | nothing between <a> and <b>      | separator
            <a>:<a>     | <a>           | FROM | captures <a> twice               | <a2>
            <a%4>       | <a>           | FROM | computed, not matched            | belongs in "to"
            a\\n<id>    | <id>          | FROM | starts no escape                 | two hex digits
            <id>\\x4    | <id>          | FROM | starts no escape                 | two hex digits
            a:<id       | b             | FROM | never closed                     | Close the placeholder
            a:<an id>   | b             | FROM | <an id>, which is not a          | letters, digits
            ''          | b             | FROM | is empty                         | such as
            """)
    void aFaultyPatternIsRefusedWithItsPlaceCauseAndFix(
            String from, String to, PatternException.Field field, String problem, String fix) {
        PatternException fault = catchThrowableOfType(
                PatternException.class, () -> Mapping.of(List.of(), List.of(new Rule("x", "y"), new Rule(from, to))));

        assertThat(fault.field()).isEqualTo(field);
        assertThat(fault.index()).isOne();
        assertThat(fault.problem()).contains(problem);
        assertThat(fault.fix()).contains(fix);
        assertThat(fault).hasMessageContaining("of rule 2");
    }

    /** The limit only ends a hang: a backtracking matcher needs years for these. */
    @Test
    @Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
    void aNameThatCouldBeSplitInCountlessWaysIsStillDecided() {
        Mapping mapping = rule("<a>-<b>-<r*>-<c>-<d>!", "<d>-<c>-<a>-<b>-<r>-<r>?");
        String dashes = "-".repeat(100_000);

        assertThat(mapping.forward(Key.of(dashes + ":!"))).isNull();
        assertThat(mapping.forward(Key.of(dashes + "!"))).isNotNull();
        assertThat(mapping.back(Key.of(dashes + ":x?"))).isNull();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {t:1}:o:<id>:<r*> | {t:1}:o:  | {t:1}:o:*:*     | *{t:1}*     | true
            set:{t}:<id>      | set:{t}:  | set:{t}:*       | *{t}*       | true
            {t:<n>}:o         | {t:       | {t:*}:o         | *{t:*}*     | false
            <app>:{t}         | ''        | *:{t}           | *{t}*       | false
            a*[?]:<id>        | a*[?]:    | a\\*\\[\\?\\]:* | a\\*\\[\\?\\]:* | false
            plain             | plain     | plain           | plain       | true
            """)
    void aPatternSaysWhereToScan(String pattern, String prefix, String glob, String tagGlob, boolean oneSlot) {
        KeyPattern source = rule(pattern, pattern).sources().get(0);

        assertThat(source.prefix()).asString().isEqualTo(prefix);
        assertThat(source.glob()).asString().isEqualTo(glob);
        assertThat(source.tagGlob()).asString().isEqualTo(tagGlob);
        assertThat(source.slot().orElse(-1)).isEqualTo(oneSlot ? Key.of(prefix).slot() : -1);
    }

    @Test
    void aMappingSurvivesTheGatesJson() {
        Mapping mapping = Mapping.of(List.of("\"é😀\"\u0006"), List.of(new Rule("a/\\x00<id>", "\\</b>{<id>}")));

        assertThat(Mapping.fromJson(mapping.toJson())).isEqualTo(mapping);
        assertThat(Mapping.fromJson("{\"later\":{},\"rules\":[{\"to\":\"b\",\"from\":\"a\"}]}"))
                .isEqualTo(rule("a", "b"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "[]", "{}", "{\"rules\":[1]}", "{\"rules\":[{\"from\":\"a\"}]}", "{\"rules\":["})
    void otherJsonIsRefused(String json) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Mapping.fromJson(json))
                .withMessageContaining("cannot be read");
    }
}
