package dev.retag.engine.analyze.draft;

import dev.retag.client.names.Key;
import dev.retag.client.protocol.CatalogueEntry;
import dev.retag.engine.RetagException;
import dev.retag.engine.Words;
import dev.retag.engine.analyze.draft.family.KeyTally;
import dev.retag.engine.analyze.draft.family.Shapes;
import dev.retag.engine.catalogue.CatalogueStore;
import dev.retag.engine.catalogue.Chain;
import dev.retag.engine.check.ApplicationChecks;
import dev.retag.engine.check.OtherJobs;
import dev.retag.engine.check.traffic.KeyGroup;
import dev.retag.engine.plan.FindingCode;
import dev.retag.engine.plan.Plan;
import dev.retag.engine.plan.PlanFile;
import dev.retag.engine.redis.cluster.Cluster;
import dev.retag.engine.redis.cluster.ClusterPair;
import dev.retag.engine.redis.cluster.OwnKeys;
import dev.retag.engine.redis.wire.Command;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Drafts a plan, tries it against the observed traffic, and writes it. */
public record Suggester(Cluster cluster, DraftFile file, boolean relax) {
    private static final int LONGEST_JOB_STEM = 48;
    private static final int MAX_VERSIONS = 9;

    /** No job can have this name. */
    private static final String TRIAL = "";

    public Suggestion none(String why) {
        return new Suggestion(
                file.path().toString(), false, why, List.of(), List.of(), List.of(), List.of(), List.of());
    }

    /**
     * @param others what the traffic showed beside the tags' operations: built names, patterns, and commands that a proxy splits
     * @param sawTraffic whether any of the application's commands were seen */
    public Suggestion suggest(List<TagProfile> tags, List<KeyGroup> others, boolean sawTraffic) {
        List<TagSplit> splits = new ArrayList<>();
        List<TagProfile> split = new ArrayList<>();
        List<String> warnings = new ArrayList<>();
        for (TagProfile tag : tags) {

            TagSplit attempt = underFreeNames(tag, Draft.MAX_PATTERNS / tags.size());
            Optional<String> obstacle = obstacle(tag, attempt);
            obstacle.ifPresent(warnings::add);
            if (obstacle.isEmpty()) {
                splits.add(attempt);
                split.add(tag);
                warnings.addAll(new SplitAdvice(attempt).warnings());
            }
        }
        if (splits.isEmpty()) {
            return none(String.join(" ", warnings));
        }
        Chain chain = new Chain(new CatalogueStore(cluster).glance());
        Draft draft = Draft.of(unusedJobName(split.get(0), chain), splits);
        Plan plan = draft.plan();
        List<String> advice = new ArrayList<>(draft.advice());
        List<CatalogueEntry> earlier = chain.before(plan.job(), plan.mapping());
        if (!earlier.isEmpty()) {
            advice.add(
                    "This plan follows "
                            + earlier.stream()
                                    .map(entry -> "job " + entry.job())
                                    .collect(Collectors.joining(" and "))
                            + ", so its patterns name the keys as they are now. Behind retag proxy the application keeps the names that it has.");
        }
        rivals(plan)
                .forEach(rival -> warnings.add("Job " + rival.job() + " also claims names such as " + rival.name()
                        + (rival.forgotten()
                                ? ". Give the rules other new names."
                                : ". Finish and forget that job first, or abort it.")));
        Map<Boolean, List<KeyGroup>> byPrefix = Stream.concat(
                        others.stream(),
                        split.stream()
                                .flatMap(tag -> tag.uses().stream())
                                .map(use -> new KeyGroup(KeyGroup.Kind.COMMAND, use.operation(), 1, "")))
                .collect(Collectors.partitioningBy(group -> followPrefixes(group.keys(), splits)));
        ApplicationChecks.judge(plan, byPrefix.getOrDefault(false, List.of()), true).stream()
                .filter(found -> !found.is(FindingCode.NEEDS_PROXY))
                .forEach(found -> warnings.add(
                        found.is(FindingCode.SPLIT_COMMAND)
                                ? "An MGET, DEL or the like spans the new tags. That works only behind retag proxy, and is no longer atomic."
                                : found.code() + ": " + found.message() + " " + found.fix()));

        String summary = summary(split, splits);
        refuseToReplaceThePlanOfAJob();
        file.write(draft.yaml(
                header(summary, advice, warnings, sawTraffic),
                accepted(plan, byPrefix.getOrDefault(true, List.of()), splits)));
        return new Suggestion(
                file.path().toString(),
                true,
                summary,
                plan.mapping().keep(),
                plan.mapping().rules(),
                plan.relaxations().patterns(),
                advice,
                warnings);
    }

    /** A draft for keys that an earlier job left behind would often give them that job's new names. */
    private TagSplit underFreeNames(TagProfile tag, int maxRules) {
        for (int version = 1; ; version++) {
            TagSplit split = TagSplit.of(tag, new TagSplit.Options(maxRules, relax, version));
            if (version == MAX_VERSIONS
                    || split.moving().keys() == 0
                    || rivals(Draft.of(TRIAL, List.of(split)).plan()).stream().noneMatch(OtherJobs.Rival::forgotten)) {
                return split;
            }
        }
    }

    private List<OtherJobs.Rival> rivals(Plan plan) {
        return new OtherJobs(new ClusterPair(cluster, cluster), plan).overlapping();
    }

    /** Why this tag gets no draft: nothing moves, or what would move parts a library's keys after all. */
    private static Optional<String> obstacle(TagProfile tag, TagSplit split) {
        if (split.moving().keys() == 0) {
            return Optional.of(new SplitAdvice(split).obstacle());
        }
        return tag.libraries()
                .finding(Draft.of(TRIAL, List.of(split)).plan(), false, true)
                .map(parted -> "No split of {" + tag.tag() + "} was found that keeps a library's keys together: "
                        + parted.examples().get(0) + ". Write the plan by hand, and try it with retag plan.");
    }

    private static boolean followPrefixes(List<Key> keys, List<TagSplit> splits) {
        return keys.stream().allMatch(key -> splits.stream().anyMatch(split -> split.libraries.followsItsPrefix(key)));
    }

    /** Where only queues move, all their scripts are accepted, since a few seconds show only some of them. */
    private static List<String> accepted(Plan plan, List<KeyGroup> librariesOwn, List<TagSplit> splits) {
        if (splits.stream().allMatch(split -> !split.movesOwnKeys() && split.libraries.movesOnlyQueues())) {
            return List.of("- " + FindingCode.BUILT_NAME);
        }
        return ApplicationChecks.judge(plan, librariesOwn, plan.relaxations().hasIndependent()).stream()
                .flatMap(found -> found.accept().stream())
                .toList();
    }

    private String unusedJobName(TagProfile tag, Chain chain) {
        String words = Shapes.text(tag.tag()).replaceAll("[^A-Za-z0-9]+", "-");
        String stem =
                words.substring(0, Math.min(words.length(), LONGEST_JOB_STEM)).replaceAll("^-|-$", "");
        String first = stem.isEmpty() ? "split" : stem;
        String name = first;
        for (int number = 2; hasGate(name) || chain.catalogue().entry(name) != null; number++) {
            name = first + "-" + number;
        }
        return name;
    }

    /** A job needs its plan file to go on, unedited or not. */
    private void refuseToReplaceThePlanOfAJob() {
        file.checkReplaceable();
        if (file.holdsText()) {
            String job = PlanFile.read(file.path()).job();
            if (hasGate(job)
                    || new CatalogueStore(cluster)
                            .glance().chain().stream()
                                    .anyMatch(entry -> entry.job().equals(job))) {
                throw RetagException.usage(file.path() + " is the plan of the job " + job + ", which has been started,"
                        + " so it is left as it is. Give --suggest another file.");
            }
        }
    }

    private boolean hasGate(String job) {
        return cluster.call(Command.of("EXISTS", OwnKeys.ofJob(job, "gate"))).number() > 0;
    }

    private static String summary(List<TagProfile> tags, List<TagSplit> splits) {
        KeyTally moving = new KeyTally();
        splits.forEach(split -> moving.absorb(split.moving()));
        long staying = tags.stream().mapToLong(tag -> tag.tally().keys()).sum() - moving.keys();
        return "Splits " + tags.stream().map(tag -> "{" + tag.tag() + "}").collect(Collectors.joining(", "))
                + ": moves "
                + Words.count(moving.keys(), "key") + " (" + Words.bytes(moving.bytes()) + ") and leaves "
                + (staying == 0 ? "none" : Words.count(staying, "key"))
                + (splits.stream()
                                .anyMatch(each ->
                                        each.movesOwnKeys() && each.split().keys() > 0)
                        ? ". Keys with the same <id> share a new tag."
                        : ".");
    }

    private static List<String> header(String summary, List<String> advice, List<String> warnings, boolean sawTraffic) {
        List<String> paragraphs = new ArrayList<>();
        paragraphs.add("Drafted by \"retag analyze\". " + summary);
        paragraphs.addAll(advice);
        warnings.forEach(warning -> paragraphs.add("Warning: " + warning));
        paragraphs.add(
                sawTraffic
                        ? "Keys that the observed traffic used together still share a slot, or are independent. Next, run \"retag plan\" on"
                                + " this file, which also looks for key names stored inside values."
                        : "No traffic was seen, so this draft rests on key names and types. Next, run \"retag plan\" on this"
                                + " file while the application is busy, to find what the split would break.");
        return paragraphs;
    }
}
