package dev.retag.engine.check;

import dev.retag.client.names.Key;
import dev.retag.client.names.Mapping;
import dev.retag.client.protocol.Sighting;
import dev.retag.engine.RetagException;
import dev.retag.engine.check.layout.Libraries;
import dev.retag.engine.check.traffic.KeyGroup;
import dev.retag.engine.plan.Case;
import dev.retag.engine.plan.Finding;
import dev.retag.engine.plan.FindingCode;
import dev.retag.engine.plan.Plan;
import dev.retag.engine.redis.cluster.Cluster;
import dev.retag.engine.redis.wire.Command;
import dev.retag.engine.redis.wire.Reply;
import dev.retag.engine.redis.wire.Script;
import dev.retag.redis.Glob;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What traffic has shown against a plan: what this command saw, and what is stored with the job. */
final class Sightings {
    private static final int MOST_CASES = 1000;
    private static final String OVERFLOW = "more ";

    /** Who saw a stored case, if the application was not behind proxies then. */
    private static final String DIRECT = "retag";

    /** Who saw a case that went round the proxies. */
    private static final String BESIDE_PROXY = "retag, outside the proxy";

    /** The code of a library that loses its tag. It is stored because only a command that lists the names sees it. */
    private static final String FRAMEWORK = "framework";

    /** The code of a key that a function or script uses outside its KEYS, where no proxy can map it. */
    static final String UNMAPPED_NAME = "unmapped-name";

    /** The code under which too many cases of a command that the proxy splits are counted. */
    private static final String SPLITTABLE = "splittable";

    private static final Set<String> MAPPED_BY_PROXY =
            Set.of(Sighting.BUILT_NAME, Sighting.KEY_PATTERN, Sighting.NOTIFICATIONS);
    private static final Script REMEMBER = Script.load(Sighting.class, "remember.lua");

    private static final class Seen {
        final Sighting sighting;
        final String when;
        long count;

        Seen(Sighting sighting, String when) {
            this.sighting = sighting;
            this.when = when;
        }
    }

    private final Plan plan;
    private final Mapping mapping;
    private final boolean separate;
    private final Map<String, Seen> byField = new LinkedHashMap<>();

    /** The codes of which there were more cases than are kept. */
    private final Set<String> overflowed = new TreeSet<>();

    private final boolean behindProxies;

    Sightings(Plan plan, boolean separate, boolean behindProxies) {
        this.behindProxies = behindProxies;
        this.plan = plan;
        this.mapping = plan.mapping();
        this.separate = separate;
    }

    /** Counts an operation if the plan breaks it, and says whether it does. */
    boolean add(Sighting candidate) {
        return add(candidate, "");
    }

    private boolean add(Sighting candidate, String when) {
        Sighting sighting = judged(candidate);
        if (sighting == null) {
            return false;
        }
        String field = field(sighting);
        if (byField.size() < MOST_CASES || byField.containsKey(field)) {
            Seen seen = byField.computeIfAbsent(field, unused -> new Seen(sighting, when));
            seen.count += when.isEmpty() || seen.count == 0 ? 1 : 0;
        } else {
            overflowed.add(isSplittable(sighting) ? SPLITTABLE : sighting.code());
        }
        return !reportedAs(sighting).equals(Sighting.SPLIT_COMMAND);
    }

    /** A script is one case, whatever keys it uses. */
    private String field(Sighting sighting) {
        return sighting.code() + " " + caseOf(sighting);
    }

    private String caseOf(Sighting sighting) {
        return sighting.code().equals(UNMAPPED_NAME) ? sighting.command() : sighting.caseIn(mapping);
    }

    private static boolean isSplittable(Sighting sighting) {
        return sighting.code().equals(Sighting.CROSS_SLOT) && KeyGroup.isSplitByProxy(sighting.command());
    }

    private String reportedAs(Sighting sighting) {
        return reportedAs(isSplittable(sighting) ? SPLITTABLE : sighting.code());
    }

    /** The finding that a code counts for, which can depend on whether the application is behind proxies. */
    private String reportedAs(String code) {
        return switch (code) {
            case SPLITTABLE -> behindProxies ? Sighting.SPLIT_COMMAND : Sighting.CROSS_SLOT;
            case UNMAPPED_NAME -> behindProxies ? Sighting.BUILT_NAME : code;
            default -> code;
        };
    }

    /** Null if the plan's rules leave it working. */
    private @Nullable Sighting judged(Sighting seen) {
        return switch (seen.code()) {
            case Sighting.CROSS_SLOT ->
                Sighting.crossSlot(mapping, separate, seen.command(), seen.keys(), seen.detail());
            case Sighting.BUILT_NAME, UNMAPPED_NAME -> {
                List<Key> renamed = seen.keys().stream()
                        .filter(this::isRenamed)
                        .limit(FindingCode.EXAMPLES)
                        .toList();
                yield renamed.isEmpty() ? null : new Sighting(seen.code(), seen.command(), renamed, seen.detail());
            }
            case Sighting.KEY_PATTERN -> difference(seen).isPresent() ? seen : null;
            case Sighting.PROXY_ACL -> seen.keys().stream().anyMatch(key -> mapping.forward(key) != null) ? seen : null;
            case Sighting.SPLIT_COMMAND ->
                Sighting.crossSlot(mapping, separate, "", seen.keys(), "") != null ? seen : null;
            case FRAMEWORK -> Libraries.loseTheirTag(seen.keys(), mapping) ? seen : null;
            default -> seen;
        };
    }

    /** A proxy also reports a pattern that a script uses, which no rule need match. */
    private boolean isRenamed(Key key) {
        Key renamed = mapping.forward(key);
        List<Glob> asPattern = renamed == null && key.toString().contains("*") ? List.of(Glob.of(key)) : List.of();
        return renamed != null
                ? !renamed.equals(key)
                : GlobDifference.find(mapping, asPattern, asPattern).isPresent();
    }

    private Optional<GlobDifference> difference(Sighting pattern) {
        List<Glob> globs = pattern.keys().stream()
                .map(Glob::of)
                .filter(glob -> !GlobDifference.isMeantForNewNames(glob, mapping))
                .toList();
        return GlobDifference.find(mapping, globs, globs);
    }

    /** Stores what this command saw. False if the user may not. */
    boolean store(Cluster source) {
        Key hash = Key.of(Sighting.hashOf(plan.job()));
        List<Seen> fresh =
                byField.values().stream().filter(seen -> seen.when.isEmpty()).toList();
        if (fresh.isEmpty()) {
            return true;
        }
        Command command = REMEMBER.on(List.of(hash));
        long now = source.timeAt(hash.slot());
        String by = behindProxies ? BESIDE_PROXY : DIRECT;
        fresh.forEach(seen -> command.add(field(seen.sighting)).add(seen.sighting.value(by, now)));
        overflowed.forEach(code -> command.add(code).add(""));
        Reply reply = source.callAll(List.of(command)).get(0);
        return !reply.isError() && reply.number() == 1;
    }

    /** Whether it was seen before there were proxies, and is of a kind that they map. They cannot map a function. */
    private static boolean isCuredByProxy(Sighting.Stored old) {
        return old.by().equals(DIRECT)
                && MAPPED_BY_PROXY.contains(old.sighting().code())
                && !old.sighting().command().contains("FCALL");
    }

    /** Adds what is stored, as far as it holds under these rules. True if it left out a case that the proxies cure. */
    boolean recall(Cluster source) {
        String hash = Sighting.hashOf(plan.job());
        Map<String, String> stored =
                new TreeMap<>(source.call(Command.of("HGETALL", Key.of(hash))).texts());
        if (!Objects.requireNonNullElse(stored.remove("version"), "1").equals("1")) {
            throw RetagException.refused(
                    hash + " was written by a newer retag, and this one cannot read it. Upgrade retag.");
        }

        List<Sighting> cured = new ArrayList<>();
        stored.forEach((field, value) -> {
            if (field.startsWith(OVERFLOW)) {
                overflowed.add(field.substring(OVERFLOW.length()));
                return;
            }
            try {
                Sighting.Stored old = Sighting.parse(value);
                if (behindProxies && isCuredByProxy(old)) {
                    cured.add(old.sighting());
                    return;
                }
                add(
                        old.sighting(),
                        " (last seen " + Instant.ofEpochSecond(old.atMs() / 1000) + " by " + Key.of(old.by()) + ")");
            } catch (IllegalArgumentException e) {
                throw RetagException.refused(hash + " holds an entry that cannot be read: " + e.getMessage()
                        + ". Clear it with retag plan --forget-traffic.");
            }
        });
        return !cured.isEmpty();
    }

    static void forget(Cluster source, String job) {
        Key hash = Key.of(Sighting.hashOf(job));
        // Asked first, so that a user who may only read can run this where there is nothing to clear.
        if (source.call(Command.of("EXISTS", hash)).number() > 0) {
            source.call(Command.of("UNLINK", hash));
        }
    }

    List<Finding> findings() {
        String afresh = " Once the application is fixed, run retag plan --forget-traffic.";
        return Stream.of(
                        found(
                                        FindingCode.FRAMEWORK,
                                        "A library's keys lose their tag. It can use them across slots only if it is given the new names. Behind the proxy it has the old ones, so after the cutover its commands fail with CROSSSLOT.",
                                        "List all of its keys under \"keep\", or give them one new tag. Or do without the proxy, and switch the library's prefix with hooks or --writers-stopped.")
                                .filter(found -> behindProxies),
                        found(
                                FindingCode.CROSS_SLOT,
                                "Keys that will stop sharing a slot are used together. After the cutover, such an"
                                        + " operation fails with CROSSSLOT.",
                                "Give those keys one new tag, list them all under \"keep\", or change the application"
                                        + " to use them separately."
                                        + (behindProxies
                                                ? ""
                                                : " Behind retag proxy, an MGET, DEL, UNLINK, EXISTS or TOUCH needs no change.")
                                        + afresh),
                        found(
                                FindingCode.BUILT_NAME,
                                "A script makes the name of a key that moves, instead of being given it. After the"
                                        + " cutover it would still use the old name.",
                                (behindProxies
                                                ? "The proxy maps names only in the scripts that go through it, and not in a function or a script that uses _G. Pass the name in KEYS, or keep that key."
                                                : "Send the application through retag proxy, which maps names inside EVAL scripts, or pass the name in KEYS, or switch the script or its prefix at the cutover.")
                                        + afresh),
                        found(
                                FindingCode.KEY_PATTERN,
                                "A KEYS or SCAN pattern will match other keys after the split, and give no error.",
                                "Send the application through retag proxy, or switch the pattern at the cutover and"
                                        + " send it to every primary." + afresh),
                        found(
                                FindingCode.NOTIFICATIONS,
                                "A client subscribes to key events on a node that the keys leave. It will hear of each"
                                        + " copy's writes and expiry as well, and after the cutover only under new"
                                        + " names and on other nodes.",
                                "Send the subscriber through retag proxy, or have it listen on every primary and"
                                        + " ignore the names that are not live." + afresh),
                        found(
                                FindingCode.PROXY_ACL,
                                "A user of the proxy may use old names and not their new ones.",
                                "Add the new names' patterns to that user's ACL on every node, then run retag plan --forget-traffic."),
                        found(
                                FindingCode.SPLIT_COMMAND,
                                "The proxy will send these commands slot by slot, so they stop being atomic.",
                                "None is needed unless the application relies on that."))
                .flatMap(Optional::stream)
                .toList();
    }

    private Optional<Finding> found(FindingCode code, String message, String fix) {
        List<Case> cases = new ArrayList<>(byField.values().stream()
                .filter(seen -> reportedAs(seen.sighting).equals(code.toString()))
                .sorted(Comparator.comparingLong(seen -> -seen.count))
                .map(seen -> new Case(caseOf(seen.sighting), example(seen.sighting) + seen.when, seen.count))
                .toList());
        if (overflowed.stream().map(this::reportedAs).anyMatch(code.toString()::equals)) {
            cases.add(new Case("", "more cases than the " + MOST_CASES + " that are kept", 1));
        }
        return code.found(plan, message, fix, cases);
    }

    private String example(Sighting seen) {
        String command = seen.detail().isEmpty() ? seen.command() : seen.command() + " (" + seen.detail() + ")";
        String keys = seen.keys().stream()
                .limit(FindingCode.EXAMPLES)
                .map(Key::toString)
                .collect(Collectors.joining(" "));
        return switch (seen.code()) {
            case Sighting.BUILT_NAME -> command + " builds " + keys;
            case UNMAPPED_NAME -> command + " uses " + keys + " outside its KEYS, where the proxy cannot map it";
            case Sighting.KEY_PATTERN ->
                command + " " + keys + " " + difference(seen).orElseThrow();
            case FRAMEWORK -> seen.detail() + ": " + keys;
            default -> command + ": " + keys;
        };
    }
}
