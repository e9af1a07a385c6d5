package dev.retag.engine.analyze.draft;

import dev.retag.client.names.Mapping;
import dev.retag.client.names.Rule;
import dev.retag.engine.plan.Plan;
import dev.retag.engine.plan.PlanFile;
import dev.retag.redis.split.Relaxations;
import java.util.List;
import java.util.Set;
import java.util.function.Function;

/**
 * A suggested plan, with its comments.
 *
 * @param advice which libraries were seen and what the application needs, as sentences
 * @param rewrites whether stored key names must be rewritten
 */
record Draft(
        String job,
        List<Commented<String>> keep,
        List<Commented<Rule>> rules,
        List<Commented<String>> independent,
        List<String> advice,
        boolean rewrites) {
    /** The most rules, and the most {@code keep} patterns; well under what a plan file may hold. */
    static final int MAX_PATTERNS = 500;

    private static final int COMMENT_WIDTH = 100;

    static Draft of(String job, List<TagSplit> splits) {
        return new Draft(
                job,
                splits.stream()
                        .flatMap(split -> split.keep().stream().limit(MAX_PATTERNS / splits.size()))
                        .toList(),
                splits.stream()
                        .flatMap(split -> split.rules(true).stream())
                        .limit(2 * MAX_PATTERNS)
                        .toList(),
                splits.stream().flatMap(split -> split.independent().stream()).toList(),
                splits.stream()
                        .flatMap(split -> new SplitAdvice(split).advice().stream())
                        .toList(),
                splits.stream().anyMatch(split -> split.libraries.storesNames()));
    }

    Plan plan() {
        return new Plan(
                job,
                Mapping.of(Commented.items(keep), Commented.items(rules)),
                Set.of(),
                rewrites,
                Relaxations.of(Commented.items(independent), false));
    }

    /** The plan file, under a comment of these paragraphs, with these lines under {@code accept}. */
    String yaml(List<String> paragraphs, List<String> accept) {
        StringBuilder yaml = new StringBuilder();
        for (String paragraph : paragraphs) {
            yaml.append(yaml.isEmpty() ? "" : "#\n")
                    .append(paragraph.replaceAll("(.{1," + COMMENT_WIDTH + "}|\\S+)(?: |$)", "# $1\n"));
        }
        yaml.append("\njob: ").append(PlanFile.quote(job)).append('\n');
        section(yaml, "keep", keep, PlanFile::quote);
        section(
                yaml,
                "rules",
                rules,
                rule -> "from: " + PlanFile.quote(rule.from()) + "\n    to:   " + PlanFile.quote(rule.to()));
        section(yaml, "independent", independent, PlanFile::quote);
        if (rewrites) {
            yaml.append(
                            "\n# Values hold key names, which a cutover with the writers stopped rewrites. Behind the proxy they")
                    .append("\n# stay valid, and are left until the application leaves it, with retag rewrite.")
                    .append("\nstored-names: rewrite\n");
        }
        if (!accept.isEmpty()) {
            yaml.append("\n# The library makes these names from its prefix, so they follow the new one.\naccept:\n");
            accept.forEach(line -> yaml.append("  ").append(line).append('\n'));
        }
        return yaml.toString();
    }

    private static <T> void section(
            StringBuilder yaml, String name, List<Commented<T>> entries, Function<T, String> item) {
        String gap = "\n" + name + ":\n";
        for (Commented<T> entry : entries) {
            yaml.append(entry.comments().isEmpty() && gap.length() == 1 ? "" : gap);
            entry.comments().forEach(line -> yaml.append("  # ").append(line).append('\n'));
            yaml.append("  - ").append(item.apply(entry.item())).append('\n');
            gap = "\n";
        }
    }
}
