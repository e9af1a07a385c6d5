package dev.retag.engine.check;

import static org.assertj.core.api.Assertions.assertThat;

import dev.retag.client.names.Key;
import dev.retag.engine.plan.Finding;
import dev.retag.engine.plan.Plan;
import dev.retag.engine.plan.Plans;
import dev.retag.engine.redis.wire.Commands;
import dev.retag.engine.redis.wire.Replies;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** No test server has these modules, so their replies are written out here, in the form that their sources give. */
class ModuleChecksTest {
    private final Unchecked unchecked = new Unchecked();
    private final Plan plan = Plans.of("{t}:doc:<id> -> {t:<id>}:doc");
    private final ModuleChecks checks = new ModuleChecks(plan, true, unchecked);

    @Test
    void anIndexIsAFindingIfItsPrefixesCoverOnlyOneOfAKeysNames() {
        List<Commands> nodes = List.of(node(Map.of(
                "FT._LIST", List.of("loses", "gains", "both", "all", "other"),
                "FT.INFO loses", index("{t}:doc:"),
                "FT.INFO gains", index("{t:"),
                "FT.INFO both", index("{t}:", "{t:"),
                "FT.INFO all", index(""),
                "FT.INFO other", index("{t}:user:"))));

        assertThat(checks.searchIndexes(nodes, nodes).orElseThrow().accept())
                .containsExactly("- search-index: \"gains\"", "- search-index: \"loses\"");
        assertThat(checks.countedTwice().orElseThrow().accept())
                .containsExactly("- counted-twice: \"index all\"", "- counted-twice: \"index both\"");
    }

    @Test
    void anIndexThatTheTargetClusterLacksLosesItsDocuments() {
        Commands source = node(Map.of("FT._LIST", List.of("all"), "FT.INFO all", index("")));

        ModuleChecks apart = new ModuleChecks(plan, false, unchecked);

        assertThat(apart.searchIndexes(List.of(source), List.of(node(Map.of()))))
                .isPresent();
        assertThat(apart.countedTwice()).isEmpty();
    }

    @Test
    void aSeriesThatMovesIsAFindingIfItIsEitherEndOfACompaction() {
        checks.readLinks(
                node(Map.of(
                        "TS.INFO {t}:doc:1",
                        Arrays.asList("sourceKey", null, "rules", List.of(List.of("{t}:stays", 60, "AVG"))),
                        "TS.INFO {t}:doc:2",
                        List.of("sourceKey", "{t}:raw", "rules", List.of()),
                        "TS.INFO {t}:doc:3",
                        Arrays.asList("sourceKey", null, "rules", List.of(), "labels", List.of(List.of("room", "7"))))),
                Stream.of("{t}:doc:1", "{t}:stays", "{t}:doc:2", "{t}:doc:3")
                        .map(Key::of)
                        .toList());

        Finding found = checks.linkedKeys().orElseThrow();
        assertThat(found.count()).isEqualTo(2);
        assertThat(found.examples()).containsExactly("{t}:doc:1 is compacted into {t}:stays");
        assertThat(checks.countedTwice().orElseThrow().examples())
                .containsExactly("{t}:doc:3 has labels, and so will its copy");
    }

    @Test
    void aMissingModuleIsNothingButADeniedCommandIsReported() {
        List<Commands> plain = List.of(node(Map.of()));
        assertThat(ModuleChecks.hasTimeSeries(plain.get(0))).isFalse();
        assertThat(ModuleChecks.hasTimeSeries(node(Map.of("TS.INFO", "-ERR wrong number of arguments"))))
                .isTrue();
        assertThat(checks.searchIndexes(plain, plain)).isEmpty();
        assertThat(unchecked.finding(plan)).isEmpty();

        List<Commands> denied = List.of(node(Map.of("FT._LIST", "-NOPERM this user may not")));
        assertThat(checks.searchIndexes(denied, denied)).isEmpty();
        assertThat(unchecked.finding(plan).orElseThrow().accept()).containsExactly("- unchecked: \"modules\"");
    }

    private static List<?> index(String... prefixes) {
        return List.of(
                "index_name", "x", "index_definition", List.of("key_type", "HASH", "prefixes", List.of(prefixes)));
    }

    static Commands node(Map<String, Object> answers) {
        return commands -> commands.stream()
                .map(command -> Key.of(command.encode())
                        .toString()
                        .replaceAll("^\\*\\d+|\\\\r\\\\n(\\$\\d+\\\\r\\\\n)?", " ")
                        .strip())
                .map(line -> Replies.of(answers.getOrDefault(line, "-ERR unknown command")))
                .toList();
    }
}
