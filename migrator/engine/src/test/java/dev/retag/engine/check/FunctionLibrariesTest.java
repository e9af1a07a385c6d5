package dev.retag.engine.check;

import static org.assertj.core.api.Assertions.assertThat;

import dev.retag.engine.plan.Plan;
import dev.retag.engine.plan.Plans;
import dev.retag.engine.redis.wire.Commands;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class FunctionLibrariesTest {
    private static final String LIST = "FUNCTION LIST WITHCODE";

    private final Plan plan = Plans.of("{t}:<id> -> {t:<id>}");
    private final Unchecked unchecked = new Unchecked();
    private final FunctionLibraries check = new FunctionLibraries(plan, unchecked);

    @Test
    void aLibraryThatATargetLacksOrHasWithOtherCodeIsACase() {
        Commands source = node(List.of(library("same", "a"), library("changed", "b"), library("only", "c")));
        Commands target = node(List.of(library("same", "a"), library("changed", "x"), library("extra", "d")));

        assertThat(check.finding(Map.of("s", source), Map.of("s", source, "t", target))
                        .orElseThrow()
                        .examples())
                .containsExactly(
                        "s has the library changed, and t has other code under that name",
                        "s has the library only, and t lacks it");
    }

    @Test
    void aDeniedListIsUncheckedOnlyWhereTheNodeHasLibraries() {
        Commands none = ModuleChecksTest.node(Map.of("INFO memory", "number_of_libraries:0", LIST, "-NOPERM no"));
        Commands tooOld = ModuleChecksTest.node(Map.of("INFO memory", "used_memory:1"));
        assertThat(check.finding(Map.of("s", none, "o", tooOld), Map.of("t", none)))
                .isEmpty();
        assertThat(unchecked.reasons()).isEmpty();

        assertThat(check.finding(Map.of("s", node("-NOPERM no")), Map.of("t", none)))
                .isEmpty();
        assertThat(unchecked.finding(plan).orElseThrow().accept()).containsExactly("- unchecked: \"functions\"");
    }

    private static Commands node(Object libraries) {
        return ModuleChecksTest.node(Map.of("INFO memory", "number_of_libraries:3", LIST, libraries));
    }

    private static List<?> library(String name, String code) {
        return List.of("library_name", name, "functions", List.of(), "library_code", code);
    }
}
