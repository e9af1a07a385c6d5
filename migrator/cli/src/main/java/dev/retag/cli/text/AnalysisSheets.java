package dev.retag.cli.text;

import dev.retag.cli.text.Sheet.Row;
import dev.retag.engine.analyze.AnalysisReport;
import dev.retag.engine.analyze.AnalysisReport.TagLoad;
import dev.retag.engine.analyze.AnalysisReport.TrafficLoad;
import dev.retag.engine.analyze.draft.Suggestion;
import dev.retag.engine.plan.Blocker;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** The tables of an analysis. */
public record AnalysisSheets(AnalysisReport report) {
    /** A size, marked if it comes from a sample. */
    public String size(long bytes) {
        return (report.sampled() ? "~" : "") + Units.size(bytes);
    }

    public Sheet nodes() {
        return Sheet.of(
                "Primaries",
                "",
                report.nodes(),
                node -> Row.of(
                        node.address(),
                        Units.count(node.keys()),
                        size(node.bytes()),
                        Units.percent(share(node.bytes())),
                        Units.size(node.usedBytes()),
                        node.limitBytes() == 0
                                ? "none"
                                : Units.percent((double) node.usedBytes() / node.limitBytes()) + " of "
                                        + Units.size(node.limitBytes()),
                        Units.count(node.commandsPerSecond())),
                "`Primary",
                ">Keys",
                ">Data",
                ">Share",
                ">Memory",
                ">Limit",
                ">Commands/s");
    }

    public Sheet tags() {
        return Sheet.of(
                "Largest tags",
                report.untaggedKeys() == 0
                        ? ""
                        : "Without a tag: " + Units.count(report.untaggedKeys(), "key") + ", "
                                + size(report.untaggedBytes()) + ".",
                report.tags(),
                tag -> Row.of(
                        share(tag.bytes()),
                        "{" + tag.tag() + "}",
                        Units.count(tag.keys()),
                        size(tag.bytes()),
                        Units.percent(share(tag.bytes())),
                        String.valueOf(tag.slot()),
                        tag.node()),
                "`Tag",
                ">Keys",
                ">Data",
                ">Share",
                ">Slot",
                "Primary");
    }

    /** For the largest tag, and for the next few if they come near it. */
    public List<Sheet> families(int maxTags) {
        return report.tags().stream()
                .filter(tag -> tag.bytes() * 4 >= report.tags().get(0).bytes())
                .limit(maxTags)
                .map(this::families)
                .toList();
    }

    private Sheet families(TagLoad tag) {
        return Sheet.of(
                "Key families in {" + tag.tag() + "}",
                "",
                tag.families(),
                family -> family.types().isEmpty()
                        ? Row.of(family.pattern(), Units.count(family.keys()), "not sampled", "", "")
                        : Row.of(
                                Sheet.share(family.bytes(), tag.bytes()),
                                family.pattern(),
                                Units.count(family.keys()),
                                size(family.bytes()),
                                String.join(", ", family.types()),
                                Units.percent(family.neverExpires())),
                "`Family",
                ">Keys",
                ">Data",
                "Type",
                ">Never expire");
    }

    /** Empty unless traffic was observed. */
    public List<Sheet> busiestTags() {
        TrafficLoad traffic = report.traffic();
        return traffic == null
                ? List.of()
                : List.of(Sheet.of(
                        "Busiest tags",
                        Units.count(traffic.commands(), "command") + " from " + traffic.source() + ".",
                        traffic.tags(),
                        tag -> Row.of(
                                Sheet.share(tag.commands(), traffic.commands()),
                                "{" + tag.tag() + "}",
                                Units.count(tag.commands()),
                                Units.percent(Sheet.share(tag.commands(), traffic.commands())),
                                tag.node()),
                        "`Tag",
                        ">Commands",
                        ">Share",
                        "Primary"));
    }

    public Sheet slots() {
        return Sheet.of(
                "Largest slots",
                "",
                report.slots(),
                slot -> Row.of(
                        share(slot.bytes()),
                        String.valueOf(slot.slot()),
                        Units.count(slot.keys()),
                        size(slot.bytes()),
                        Units.percent(share(slot.bytes())),
                        slot.node()),
                "Slot",
                ">Keys",
                ">Data",
                ">Share",
                "Primary");
    }

    public Sheet biggestKeys() {
        return Sheet.of(
                report.sampled() ? "Biggest keys in the sample" : "Biggest keys",
                "",
                report.biggestKeys(),
                key -> Row.of(key.key(), key.type(), Units.size(key.bytes()), key.node()),
                "`Key",
                "Type",
                ">Size",
                "Primary");
    }

    /** Empty unless a plan was written. */
    public List<Sheet> suggestedRules() {
        Suggestion suggestion = report.suggestion();
        return suggestion == null || !suggestion.written()
                ? List.of()
                : List.of(Sheet.of(
                        "Plan written to " + suggestion.file(),
                        suggestion.summary(),
                        suggestion.rules(),
                        rule -> Row.of(rule.from(), rule.to()),
                        "`From",
                        "`To"));
    }

    /** What can be split now, and after each blocker's cure in turn. It has no rows without blockers. */
    public Sheet outlook() {
        Map<String, Long> steps = new LinkedHashMap<>();
        for (int i = 0; i < report.blockers().size(); i++) {
            Blocker blocker = report.blockers().get(i);
            steps.putIfAbsent("Now", report.splitNow());
            steps.put(
                    "After curing " + (i + 1) + ". " + blocker.operation(),
                    Objects.requireNonNull(blocker.splitAfter()));
        }
        return Sheet.of(
                "What can be split",
                "Keys that can only move together, to one new tag, are not counted.",
                List.copyOf(steps.entrySet()),
                step -> Row.of(
                        Sheet.share(step.getValue(), report.bytesToSplit()),
                        step.getKey(),
                        size(step.getValue()),
                        Units.percent(Sheet.share(step.getValue(), report.bytesToSplit()))),
                "When",
                ">Data",
                ">Share");
    }

    private double share(long bytes) {
        return Sheet.share(bytes, report.bytes());
    }
}
