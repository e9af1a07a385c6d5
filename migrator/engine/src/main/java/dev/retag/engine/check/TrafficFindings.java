package dev.retag.engine.check;

import dev.retag.client.names.Key;
import dev.retag.client.names.KeyShape;
import dev.retag.client.names.Mapping;
import dev.retag.client.protocol.Sighting;
import dev.retag.engine.plan.Blocker;
import dev.retag.engine.plan.Case;
import dev.retag.engine.plan.Finding;
import dev.retag.engine.plan.FindingCode;
import dev.retag.engine.plan.Plan;
import dev.retag.engine.plan.PlanFile;
import dev.retag.engine.survey.PlanReport.RuleForecast;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The wording of what traffic has shown against a plan. */
record TrafficFindings(Plan plan, Sightings sightings) {
    private static final String AFRESH = " Once the application is fixed, run retag plan --forget-traffic.";
    private static final int MAX_BLOCKERS = 50;

    List<Finding> all() {
        return Stream.of(
                        found(
                                        FindingCode.FRAMEWORK,
                                        "A library's keys lose their tag. It can use them across slots only if it is given the new names. Behind the proxy it has the old ones, so after the cutover its commands fail with CROSSSLOT.",
                                        "List all of its keys under \"keep\", or give them one new tag. For Spring Session, list its sessions and their expiry keys as independent. Or do without the proxy, and switch the library's prefix with hooks or --writers-stopped.")
                                .filter(found -> sightings.isBehindProxies()),
                        crossSlot(),
                        builtName(),
                        found(
                                FindingCode.KEY_PATTERN,
                                "A KEYS or SCAN pattern will match other keys after the split, and give no error.",
                                orProxy(
                                                FindingCode.KEY_PATTERN,
                                                "Switch the pattern at the cutover, and send it to every primary.")
                                        + AFRESH),
                        found(
                                FindingCode.NOTIFICATIONS,
                                "A client subscribes to key events on a node that the keys leave. It will hear of each"
                                        + " copy's writes and expiry as well, and after the cutover only under new"
                                        + " names and on other nodes.",
                                orProxy(
                                                FindingCode.NOTIFICATIONS,
                                                "Have it listen on every primary, and ignore the names that are not live.")
                                        + AFRESH),
                        found(
                                FindingCode.PROXY_ACL,
                                "A user of the proxy lacks a right that it will need after the cutover.",
                                "Add that right, or the new names' patterns, to that user's ACL on every node, then run retag plan --forget-traffic."),
                        found(
                                FindingCode.PROXY_LIMIT,
                                "The proxy refuses something that a client does, or will after the cutover.",
                                "Change the application, or keep the keys concerned together." + AFRESH),
                        found(
                                FindingCode.PIPELINE_ORDER,
                                "A connection has many commands in flight. Keeping them in order across nodes would at least halve its throughput.",
                                "If its commands on different tags need no order, add \"pipelines: unordered\" to the plan. That does not cover"
                                        + " operations across tags. Or use more connections, or accept the slowdown."),
                        needsProxy(),
                        found(
                                FindingCode.SPLIT_COMMAND,
                                "The proxy will send these commands slot by slot, so they stop being atomic.",
                                "None is needed unless the application relies on that."),
                        found(
                                FindingCode.PROXY_DIFFERS,
                                "The proxy answers these commands, but not quite as the node would.",
                                "None is needed unless the application relies on that."))
                .flatMap(Optional::stream)
                .toList();
    }

    /** The proxy is advised only for a client that did not go through it. */
    private String orProxy(FindingCode code, String fix) {
        return sightings.casesOf(code).stream().allMatch(seen -> seen.byProxy)
                ? fix
                : fix + " Or send that client through retag proxy.";
    }

    private Optional<Finding> builtName() {
        boolean unmappable = sightings.casesOf(FindingCode.BUILT_NAME).stream()
                .allMatch(seen -> seen.byProxy
                        || seen.sighting.code().equals(Sightings.UNMAPPED_NAME)
                        || seen.sighting.command().contains("FCALL"));
        return found(
                FindingCode.BUILT_NAME,
                "A script or function makes key names, instead of being given them. After the cutover it would still use the old ones.",
                "Pass each name in KEYS, keep those keys, or switch the script or its prefix at the cutover."
                        + (unmappable
                                ? ""
                                : " Or send that client through retag proxy, which maps names inside an EVAL script that does not use _G.")
                        + AFRESH);
    }

    private Optional<Finding> crossSlot() {
        Map<String, Set<String>> operationsByPattern = new TreeMap<>();
        for (SeenCase seen : stopping()) {
            seen.cure(plan.mapping())
                    .forEach(pattern -> operationsByPattern
                            .computeIfAbsent(pattern, unused -> new TreeSet<>())
                            .add(seen.sighting.command()));
        }
        List<String> lines = operationsByPattern.entrySet().stream()
                .map(entry -> "- " + PlanFile.quote(entry.getKey()) + "  # " + Blocker.givenUp(entry.getValue()))
                .toList();
        boolean proxyHelps = !sightings.isBehindProxies() && stopping().stream().anyMatch(SeenCase::worksBehindProxies);
        return found(
                        FindingCode.CROSS_SLOT,
                        "Keys that will stop sharing a slot are used together. After the cutover, such an operation fails with CROSSSLOT.",
                        (proxyHelps
                                        ? "Put the application behind retag proxy for the operations that only it can run. "
                                        : "")
                                + (lines.isEmpty()
                                        ? "Give"
                                        : "List as independent the keys that may follow a moment later, which needs retag proxy. Or give")
                                + " those keys one new tag, list them all under \"keep\", or change the application to use them separately."
                                + AFRESH)
                .map(found -> found.withIndependent(lines));
    }

    private Optional<Finding> needsProxy() {
        String message = "The plan lists independent keys, and only retag proxy runs an operation on them across tags.";
        String fix =
                "Keep the application behind the proxy, also after the job is forgotten, until its code uses those keys apart.";
        return found(FindingCode.NEEDS_PROXY, message, fix)
                .or(() -> Optional.of(plan.relaxations().patterns())
                        .filter(patterns -> !patterns.isEmpty())
                        .map(patterns -> FindingCode.NEEDS_PROXY.found(plan, message, fix, 0, patterns)));
    }

    private List<SeenCase> stopping() {
        return sightings.casesOf(FindingCode.CROSS_SLOT).stream()
                .filter(seen -> !plan.accepts(FindingCode.CROSS_SLOT, sightings.caseOf(seen.sighting)))
                .toList();
    }

    /** The operations that stop the job as {@code cross-slot}, each with the bytes of the rules that part its keys. */
    List<Blocker> blockers(List<RuleForecast> rules) {
        Mapping mapping = plan.mapping();
        return stopping().stream()
                .map(seen -> new Blocker(
                        seen.sighting.command(),
                        seen.sighting.keys().stream()
                                .map(key -> KeyShape.of(key, mapping))
                                .distinct()
                                .toList(),
                        seen.count,
                        List.copyOf(seen.clients),
                        seen.firstLine,
                        seen.sighting.keys().stream()
                                .mapToInt(mapping::ruleOf)
                                .filter(rule -> rule >= 0)
                                .distinct()
                                .mapToLong(rule -> rules.get(rule).bytes())
                                .sum(),
                        seen.worksBehindProxies()
                                ? "Put the application behind retag proxy."
                                : Blocker.cure(seen.cure(mapping), seen.reason()),
                        seen.cure(mapping),
                        null))
                .sorted(Comparator.comparingLong(Blocker::bytes).reversed())
                .limit(MAX_BLOCKERS)
                .toList();
    }

    private Optional<Finding> found(FindingCode code, String message, String fix) {
        List<Case> cases = new ArrayList<>();
        for (SeenCase seen : sightings.casesOf(code)) {
            String why = code == FindingCode.CROSS_SLOT ? " fails because " + seen.reason() : "";
            cases.add(new Case(sightings.caseOf(seen.sighting), example(seen.sighting) + why + seen.when, seen.count));
        }
        if (sightings.hasOverflowed(code)) {
            cases.add(0, new Case("", "more cases than the " + Sightings.MAX_CASES + " that are kept", 1));
        }
        return code.found(plan, message, fix, cases);
    }

    private String example(Sighting seen) {
        String command = seen.detail().isEmpty() ? seen.command() : seen.command() + " (" + seen.detail() + ")";
        String keys = seen.keys().stream()
                .distinct()
                .limit(FindingCode.EXAMPLES)
                .map(Key::toString)
                .collect(Collectors.joining(" "));
        if (keys.isEmpty()) {
            return command;
        }
        return switch (seen.code()) {
            case Sighting.BUILT_NAME -> command + " builds " + keys;
            case Sightings.UNMAPPED_NAME ->
                command + " uses " + keys + " outside its KEYS, where the proxy cannot map it";
            case Sighting.KEY_PATTERN ->
                command + " " + keys + " " + sightings.difference(seen).orElseThrow();
            case Sightings.FRAMEWORK -> seen.detail() + ": " + keys;
            default -> command + ": " + keys;
        };
    }
}
