package dev.retag.cli.text;

import dev.retag.cli.text.Sheet.Row;
import dev.retag.engine.storednames.RewriteForecast;
import dev.retag.engine.survey.PlanReport;
import dev.retag.engine.survey.PlanReport.NodeForecast;
import dev.retag.engine.survey.PlanReport.TrafficGroup;
import dev.retag.engine.survey.PlanReport.TrafficVerdict;
import java.util.ArrayList;
import java.util.List;

/** The tables and notes of a dry run. */
public record PlanSheets(PlanReport report) {
    /** A size, marked if it comes from a sample. */
    public String size(long bytes) {
        return (report.sampling().bytesSampled() ? "~" : "") + Units.size(bytes);
    }

    public static String name(NodeForecast node) {
        return node.address() + (node.cluster().equals("target") ? " (target)" : "");
    }

    public Sheet rules() {
        long staying = report.keptKeys() + report.unmatchedKeys();
        return Sheet.of(
                "Rules",
                staying == 0
                        ? ""
                        : "Staying where they are: " + Units.count(report.keptKeys(), "key") + " under \"keep\" and "
                                + Units.count(report.unmatchedKeys()) + " that no rule matches.",
                report.rules(),
                rule -> Row.of(
                        Sheet.share(rule.bytes(), report.bytes()),
                        rule.from(),
                        rule.to(),
                        Units.count(rule.keys()),
                        size(rule.bytes()),
                        Units.count(rule.slots())),
                "`From",
                "`To",
                ">Keys",
                ">Data",
                ">Slots");
    }

    public Sheet renames(int perRule) {
        return Sheet.of(
                "Sample renames",
                "",
                report.rules().stream()
                        .flatMap(rule -> rule.samples().stream().limit(perRule))
                        .toList(),
                rename -> Row.of(
                        rename.from(), String.valueOf(rename.fromSlot()), rename.to(), String.valueOf(rename.toSlot())),
                "`Old name",
                ">Slot",
                "`New name",
                ">Slot");
    }

    /** It has no rows unless the plan rewrites stored names, and there are some. */
    public Sheet storedNames() {
        RewriteForecast stored = report.storedNames();
        return Sheet.of(
                "Stored names to rewrite",
                stored == null ? "" : storedNames(stored) + ".",
                stored == null ? List.of() : stored.families(),
                family ->
                        Row.of(family.shape(), family.type(), Units.count(family.keys()), Units.count(family.names())),
                "`Held by",
                "Type",
                ">Keys",
                ">Names");
    }

    static String storedNames(RewriteForecast stored) {
        return Units.count(stored.names(), "name") + " in " + Units.count(stored.keys(), "key") + ", which adds about "
                + Units.duration(stored.stopMs()) + " to the writers' stop";
    }

    public Sheet nodes() {
        return Sheet.of(
                "Forecast for each primary",
                "",
                report.nodes(),
                node -> Row.of(
                        name(node),
                        Units.count(node.keysBefore()),
                        Units.count(node.keysAfter()),
                        Units.size(node.beforeBytes()),
                        Units.size(node.peakBytes()),
                        Units.size(node.afterBytes()),
                        node.limitBytes() == 0 ? "none" : Units.size(node.limitBytes()),
                        Units.count(node.commandsBefore()),
                        commandsAfter(node),
                        node.fits() ? "" : "no room"),
                "`Primary",
                ">Keys now",
                ">Keys after",
                ">Memory now",
                ">Peak",
                ">After",
                ">Limit",
                ">Commands/s",
                ">After",
                "");
    }

    public static String commandsAfter(NodeForecast node) {
        Long after = node.commandsAfter();
        return after == null ? "unknown" : "~" + Units.count(after);
    }

    public Sheet largestTags() {
        return Sheet.of(
                "Largest tags afterwards",
                report.sampling().tagsApproximate()
                        ? "There are too many tags to count each; these are at least as large as shown."
                        : "",
                report.largestTags(),
                tag -> Row.of(
                        "{" + tag.tag() + "}",
                        Units.count(tag.keys()),
                        size(tag.bytes()),
                        String.valueOf(tag.slot()),
                        tag.moved() ? "" : "stays"),
                "`Tag",
                ">Keys",
                ">Data",
                ">Slot",
                "");
    }

    /** Empty unless traffic was observed. */
    public List<Sheet> traffic() {
        TrafficVerdict traffic = report.traffic();
        return traffic == null
                ? List.of()
                : List.of(
                        traffic("Traffic that the split would break", traffic.unsafe()),
                        traffic("Multi-key traffic that stays safe", traffic.safe()));
    }

    private static Sheet traffic(String title, List<TrafficGroup> groups) {
        return Sheet.of(
                title,
                "",
                groups,
                group -> Row.of(
                        Units.count(group.count()),
                        group.calls().isEmpty() ? group.command() : group.command() + " (" + group.calls() + ")",
                        String.join(" ", group.shapes()),
                        String.join(" ", group.example())),
                ">Uses",
                "Command",
                "`Keys",
                "`Example");
    }

    public String wayBack() {
        int waves = report.waves().rollback();
        return waves == 0
                ? "would not fit once the old names are cleaned up"
                : waves == 1 ? "fits" : "fits with rollback --waves " + waves;
    }

    public String waves() {
        PlanReport.Waves waves = report.waves();
        if (waves.fewestThatFit() == 0) {
            return "no number of waves fits";
        }
        return waves.fewestThatFit() <= 1 ? "one is enough" : "at least " + waves.fewestThatFit() + " are needed";
    }

    /** What the figures rest on, as sentences. */
    public List<String> notes() {
        List<String> notes = new ArrayList<>();
        if (report.sampling().bytesSampled()) {
            notes.add("Sizes are estimated from a sample of "
                    + Units.count(report.sampling().keysMeasured(), "key") + ". Key counts are exact.");
        }
        notes.add("Durations are estimates, for " + report.timing().pace() + ". "
                + report.timing().holdBasis());
        TrafficVerdict traffic = report.traffic();
        if (traffic == null) {
            notes.add("No traffic was observed, so commands that the split would break are unknown. Leave out"
                    + " --traffic off, or add --monitor-log FILE.");
        } else {
            notes.add("Traffic: " + Units.count(traffic.commands(), "command") + " from " + traffic.source() + "."
                    + (traffic.unlisted() == 0
                            ? ""
                            : " Not listed: " + Units.count(traffic.unlisted(), "rarer use") + "."));
        }
        notes.addAll(report.unchecked());
        if (!report.phase().equals("new")) {
            notes.add("The job is in the phase " + report.phase() + ", so the figures cover the keys still to switch.");
        }
        return notes;
    }
}
