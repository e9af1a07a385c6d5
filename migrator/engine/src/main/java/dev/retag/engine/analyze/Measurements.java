package dev.retag.engine.analyze;

import dev.retag.client.names.Key;
import dev.retag.client.names.SlotSet;
import dev.retag.engine.Words;
import dev.retag.engine.analyze.AnalysisReport.BigKey;
import dev.retag.engine.analyze.AnalysisReport.FamilyLoad;
import dev.retag.engine.analyze.AnalysisReport.NodeLoad;
import dev.retag.engine.analyze.AnalysisReport.SlotLoad;
import dev.retag.engine.analyze.AnalysisReport.TagLoad;
import dev.retag.engine.analyze.AnalysisReport.TrafficLoad;
import dev.retag.engine.analyze.draft.Blockers;
import dev.retag.engine.analyze.draft.Suggestion;
import dev.retag.engine.analyze.draft.TagProfile;
import dev.retag.engine.analyze.draft.family.KeyTally;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What both passes found, and its translation into the report.
 *
 * @param oneIn 1 if every key was measured
 */
record Measurements(Servers servers, Census census, Map<Key, TagProfile> profiles, long oneIn) {
    Diagnosis diagnose(@Nullable TrafficLoad traffic, double coverage, double tolerance) {
        return new Diagnosis(new Diagnosis.Facts(
                nodes(), slots(census.top()), tags(profiles.keySet()), biggestKeys(), traffic, coverage, tolerance));
    }

    AnalysisReport report(
            Analyzer.Options options,
            Diagnosis diagnosis,
            TrafficSurvey observed,
            Blockers blockers,
            @Nullable Suggestion suggestion) {
        TrafficLoad traffic = observed.load();
        List<NodeLoad> nodes = nodes();
        Set<Key> listed = new HashSet<>(census.largestTags(options.top()));
        listed.addAll(options.tags());
        diagnosis.tagsToSplit().stream().map(Key::parse).forEach(listed::add);
        return new AnalysisReport(
                diagnosis.summary() + caveat(blockers),
                diagnosis.skew(),
                options.maxSkew(),
                nodes.stream().mapToLong(NodeLoad::keys).sum(),
                nodes.stream().mapToLong(NodeLoad::bytes).sum(),
                census.untagged().keys(),
                census.untagged().bytes(),
                oneIn > 1,
                census.measured(),
                diagnosis.findings(),
                nodes,
                tags(listed),
                slots(options.top()),
                biggestKeys().stream().limit(options.top()).toList(),
                traffic,
                blockers.list(),
                blockers.bytes(),
                blockers.splitNow(),
                suggestion,
                Stream.concat(notes(traffic).stream(), observed.notes().stream())
                        .toList(),
                census.slotBytes());
    }

    /** So that the verdict does not promise a split that the application's operations prevent. */
    private static String caveat(Blockers blockers) {
        return blockers.list().isEmpty()
                ? ""
                : " With " + Words.count(blockers.list().size(), "operation") + " tying keys together, "
                        + Words.bytes(blockers.splitNow()) + " of " + Words.bytes(blockers.bytes())
                        + " can be split as the application is.";
    }

    private List<NodeLoad> nodes() {
        List<NodeLoad> nodes = new ArrayList<>();
        servers.info().forEach((node, info) -> {
            SlotSet slots = servers.topology().slotsOf(node);
            nodes.add(new NodeLoad(
                    node.address(),
                    slots.toString(),
                    slots.stream().mapToLong(census::keysIn).sum(),
                    slots.stream().mapToLong(census::bytesIn).sum(),
                    info.number("used_memory", 0),
                    info.number("maxmemory", 0),
                    info.number("instantaneous_ops_per_sec", 0)));
        });
        return nodes;
    }

    private List<SlotLoad> slots(int top) {
        return census.largestSlots(top)
                .mapToObj(slot -> new SlotLoad(slot, servers.ownerOf(slot), census.keysIn(slot), census.bytesIn(slot)))
                .sorted(Comparator.comparingLong(SlotLoad::bytes).reversed())
                .toList();
    }

    private List<TagLoad> tags(Set<Key> wanted) {
        return profiles.values().stream()
                .filter(profile -> wanted.contains(profile.tag()))
                .map(this::tag)
                .sorted(Comparator.comparingLong(TagLoad::bytes)
                        .thenComparingLong(TagLoad::keys)
                        .reversed())
                .toList();
    }

    private TagLoad tag(TagProfile profile) {
        Key tag = profile.tag();
        List<FamilyLoad> families = profile.families().stream()
                .filter(family -> family.tally().keys() > 0)
                .map(family -> new FamilyLoad(
                        family.display(tag),
                        family.tally().keys(),
                        family.tally().bytes(),
                        family.tally().types(),
                        family.tally().neverExpires(),
                        family.example().toString()))
                .toList();
        KeyTally tally = profile.tally();
        return new TagLoad(
                tag.toString(), tag.slot(), servers.ownerOf(tag.slot()), tally.keys(), tally.bytes(), families);
    }

    private List<BigKey> biggestKeys() {
        return census.biggestKeys().stream()
                .map(big -> new BigKey(
                        big.key().toString(),
                        big.stats().type(),
                        big.stats().bytes(),
                        big.key().slot(),
                        servers.ownerOf(big.key().slot())))
                .toList();
    }

    private List<String> notes(@Nullable TrafficLoad traffic) {
        List<String> notes = new ArrayList<>();
        if (oneIn > 1) {
            notes.add("Sizes, skew, types and expiry are estimated from a sample of "
                    + Words.count(census.measured(), "key") + ", one in " + oneIn
                    + ". A giant key outside the sample is missed. Key counts are exact.");
        }
        notes.add(
                servers.measuresMemory()
                        ? "Sizes are from MEMORY USAGE, which estimates a large collection from a sample of its elements."
                        : "MEMORY USAGE is not allowed, so sizes are rough estimates from each key's length.");
        if (!servers.info().values().stream().allMatch(info -> info.has("used_memory") && info.has("maxmemory"))) {
            notes.add(
                    "INFO leaves out used_memory or maxmemory, so a 0 for a primary's memory or limit means unknown.");
        }
        if (census.forgottenTagKeys() > 0) {
            notes.add("There are too many tags to count each. The listed tags were counted in full, but a tag of up to "
                    + Words.count(census.forgottenTagKeys(), "key") + " or " + Words.bytes(census.forgottenTagBytes())
                    + " may be missing from the list.");
        }
        if (traffic != null && traffic.undercount() > 0) {
            notes.add("The traffic used too many tags to count each, so a tag may have had up to "
                    + Words.count(traffic.undercount(), "command") + " more than shown.");
        }
        if (census.ownKeys() > 0) {
            notes.add("The figures for primaries and slots include " + Words.count(census.ownKeys(), "key")
                    + " of retag's own.");
        }
        return notes;
    }
}
