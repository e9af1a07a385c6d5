package dev.retag.engine.analyze;

import dev.retag.client.names.Mapping;
import dev.retag.client.names.Rule;
import dev.retag.engine.analyze.TagSplit.Commented;
import dev.retag.engine.plan.Plan;
import dev.retag.engine.plan.PlanFile;
import java.util.List;
import java.util.Set;
import java.util.function.Function;

/** A suggested plan, with its comments. */
record Draft(String job, List<Commented<String>> keep, List<Commented<Rule>> rules) {
    /** The most rules, and the most {@code keep} patterns; well under what a plan file may hold. */
    static final int MOST_PATTERNS = 500;

    private static final int COMMENT_WIDTH = 100;

    /** The ways to spell new tags, the plainest first. A later one is for when keys exist under an earlier one. */
    enum Spelling {
        FOLDED(":"),
        PLAIN(":"),
        PART(":part:"),
        SPLIT(":split-by:");

        private final String joint;

        Spelling(String joint) {
            this.joint = joint;
        }
    }

    static Draft of(String job, List<TagSplit> splits, Spelling spelling) {
        return new Draft(
                job,
                splits.stream()
                        .flatMap(split -> split.keep().stream().limit(MOST_PATTERNS / splits.size()))
                        .toList(),
                splits.stream()
                        .flatMap(split -> split.rules(spelling.joint, spelling == Spelling.FOLDED).stream())
                        .toList());
    }

    Plan plan() {
        return new Plan(job, Mapping.of(TagSplit.items(keep), TagSplit.items(rules)), Set.of());
    }

    /** The plan file, under a comment of these paragraphs. */
    String yaml(List<String> paragraphs) {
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
        return yaml.toString();
    }

    private static <T> void section(
            StringBuilder yaml, String name, List<Commented<T>> entries, Function<T, String> item) {
        String gap = "\n" + name + ":\n";
        for (Commented<T> entry : entries) {
            yaml.append(gap);
            entry.comments().forEach(line -> yaml.append("  # ").append(line).append('\n'));
            yaml.append("  - ").append(item.apply(entry.item())).append('\n');
            gap = "\n";
        }
    }
}
