package dev.retag.engine.check;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.retag.client.names.Key;
import dev.retag.engine.check.traffic.KeyGroup;
import dev.retag.engine.check.traffic.TrafficSummary;
import dev.retag.engine.plan.Finding;
import dev.retag.engine.plan.Plan;
import dev.retag.engine.plan.Plans;
import dev.retag.engine.survey.PlanReport.TrafficGroup;
import dev.retag.engine.survey.PlanReport.TrafficVerdict;
import dev.retag.redis.split.KeyUse;
import dev.retag.redis.split.Relaxations;
import dev.retag.redis.split.Tie;
import dev.retag.redis.traffic.KeyedOperation;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class BreakageTest {
    private Sightings sightings;
    private Breakage breakage;
    private boolean behindProxies;

    @BeforeEach
    void splitByFirstWord() {
        judgeBy(Plans.of("{t}:<id>:<rest*> -> {t:<id>}:<rest>"), false);
    }

    private void judgeBy(Plan plan, boolean separate) {
        sightings = new Sightings(plan, separate, behindProxies);
        breakage = new Breakage(plan.mapping(), sightings);
    }

    @Test
    void usesAreGroupedByShapeWithOneExampleEach() {
        use("{t}:1:head", "{t}:1:items");
        use("{t}:2:head", "{t}:2:items");
        use("{t}:1:head", "{t}:2:head", "{t}:3:head");
        use("{u}:1:head", "{u}:2:head");

        assertThat(verdict().safe())
                .containsExactly(new TrafficGroup(
                        "command",
                        "MGET",
                        "",
                        List.of("{t}:<id>:head", "{t}:<id>:items"),
                        2,
                        List.of("{t}:1:head", "{t}:1:items")));
        assertThat(verdict().unsafe()).extracting(TrafficGroup::shapes).containsExactly(List.of("{t}:<id>:head"));
    }

    @Test
    void keysThatShareASlotAfterwardsOnlyByChanceAreNotSafe() {
        int slot = Key.of("t:0").slot();
        int twin = 1;
        while (Key.of("t:" + twin).slot() != slot) {
            twin++;
        }

        use("{t}:0:head", "{t}:" + twin + ":head");

        assertThat(sightings.findings()).extracting(Finding::code).containsExactly("cross-slot");
    }

    @Test
    void keysInDifferentSlotsTodayAreNotThePlansFault() {
        use("{t}:1:head", "{other}:1:head");

        assertThat(sightings.findings()).isEmpty();
    }

    @Test
    void aKeyLeftOnTheOldClusterPartsFromThoseThatKeepItsTagOnTheNew() {
        judgeBy(Plans.of("{t}:order:<id> -> {t}:order:<id>"), true);

        use("{t}:order:1", "{t}:order:2");
        assertThat(sightings.findings()).isEmpty();
        use("{t}:order:1", "{t}:config");
        assertThat(sightings.findings()).extracting(Finding::code).containsExactly("cross-slot");
    }

    @Test
    void endlessShapesAreBoundedAndCannotHideABreak() {
        for (int i = 0; i < 600; i++) {
            use("{t}:1:head", "{t}:1:" + "z".repeat(i));
        }
        use("{t}:1:head", "{t}:config");

        assertThat(verdict().unlisted()).isEqualTo(100);
        assertThat(verdict().unsafe()).hasSize(1);
    }

    @Test
    void aCommandThatTheProxySplitsStopsNothingBehindProxiesHoweverManyItsShapes() {
        behindProxies = true;
        splitByFirstWord();
        for (int i = 0; i < 1100; i++) {
            use(
                    "{t}:1:head",
                    "{t}:"
                            + Integer.toString(i, 9)
                                    .chars()
                                    .mapToObj(c -> Character.toString(c - '0' + 'k'))
                                    .collect(Collectors.joining()));
        }

        assertThat(sightings.findings())
                .extracting(Finding::code, Finding::stops)
                .containsExactly(tuple("split-command", false));
        assertThat(verdict().unsafe()).isEmpty();
    }

    @Test
    void aNameOutsideAFunctionsKeysStopsTheJobOnlyBehindProxies() {
        KeyGroup call = new KeyGroup(KeyGroup.Kind.UNMAPPED, "FCALL pay", List.of(Key.of("{t}:1:head")), 0, "SET");
        breakage.accept(call);
        assertThat(sightings.findings()).isEmpty();

        behindProxies = true;
        splitByFirstWord();
        breakage.accept(call);

        assertThat(sightings.findings()).flatExtracting(Finding::accept).containsExactly("- built-name: \"FCALL pay\"");
    }

    @Test
    void aSortOfAKeyThatStaysBreaksIfItsPatternCanReadAKeyThatMoves() {
        for (String pattern : List.of("{t}:weight_*", "{t}:*")) {
            judgeBy(Plans.of("{t}:order:<id> -> {t:<id>}:order"), false);
            breakage.accept(
                    new KeyGroup(KeyGroup.Kind.COMMAND, "SORT", List.of(Key.of("{t}:all"), Key.of(pattern)), 1, ""));

            assertThat(sightings.findings()).hasSize(pattern.equals("{t}:*") ? 1 : 0);
        }
    }

    @Test
    void anOperationThatIndependentKeysWouldCurePrintsTheirLinesAndThenOnlyNeedsTheProxy() {
        Plan strict = Plans.of("{t}:<id>:<rest*> -> {t:<id>}:<rest>");
        KeyGroup mset = new KeyGroup(
                KeyGroup.Kind.COMMAND, "MSET", List.of(Key.of("{t}:total"), Key.of("{t}:1:line:2")), 1, "");
        breakage.accept(mset);
        assertThat(sightings.findings().get(0).independent())
                .singleElement()
                .asString()
                .startsWith("- \"{t}:<id>:line:<id_2>\"  # May be read or written a moment apart");

        Plan relaxed = new Plan(
                "job", strict.mapping(), Set.of(), false, Relaxations.of(List.of("{t}:<id>:line:<id_2>"), false));
        for (boolean proxied : List.of(false, true)) {
            behindProxies = proxied;
            judgeBy(relaxed, false);
            breakage.accept(mset);

            assertThat(sightings.findings()).anyMatch(found -> found.code().equals("needs-proxy"));
            assertThat(sightings.findings().stream().anyMatch(Finding::stops)).isEqualTo(!proxied);
        }
    }

    @Test
    void anOperationThatDecidesByBothKeysSaysWhyNoPlanCuresIt() {
        List<KeyUse> uses = Stream.of("{t}:1:a", "{t}:2:a")
                .map(name -> new KeyUse(Key.of(name), Tie.WATCHED, true))
                .toList();

        breakage.accept(new KeyGroup(KeyGroup.Kind.TRANSACTION, KeyedOperation.of("WATCH MULTI SET", uses), 1, "web"));

        assertThat(sightings.findings().get(0).examples().get(0)).endsWith("because " + Tie.WATCHED.reason());
        assertThat(sightings.findings().get(0).independent()).isEmpty();
    }

    @Test
    void eachLineToPasteHasItsExample() {
        "abcdefg".chars().forEach(letter -> use("{t}:1:head", "{t}:" + (char) letter));

        assertThat(sightings.findings().get(0).examples())
                .hasSize(7)
                .hasSameSizeAs(sightings.findings().get(0).accept());
    }

    private void use(String... keys) {
        breakage.accept(new KeyGroup(
                KeyGroup.Kind.COMMAND, "MGET", Stream.of(keys).map(Key::of).toList(), 1, ""));
    }

    private TrafficVerdict verdict() {
        return breakage.verdict(new TrafficSummary("a test", 1, ""));
    }
}
