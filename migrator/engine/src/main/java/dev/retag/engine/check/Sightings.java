package dev.retag.engine.check;

import dev.retag.client.names.Key;
import dev.retag.client.names.Mapping;
import dev.retag.client.protocol.Sighting;
import dev.retag.engine.RetagException;
import dev.retag.engine.check.layout.Libraries;
import dev.retag.engine.check.traffic.Observations;
import dev.retag.engine.plan.Finding;
import dev.retag.engine.plan.FindingCode;
import dev.retag.engine.plan.Plan;
import dev.retag.engine.redis.cluster.Cluster;
import dev.retag.engine.redis.wire.Command;
import dev.retag.engine.redis.wire.Script;
import dev.retag.engine.redis.wire.ServerReply;
import dev.retag.redis.Glob;
import dev.retag.redis.split.KeyUse;
import dev.retag.redis.split.Parting;
import dev.retag.redis.split.Tie;
import dev.retag.redis.traffic.KeyedOperation;
import dev.retag.redis.traffic.SeenOperation;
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
    static final int MAX_CASES = 1000;
    private static final String OVERFLOW = "more ";

    /** Who saw a stored case, if the application was not behind proxies then. */
    private static final String DIRECT = "retag";

    /** Who saw a case that went round the proxies. */
    private static final String BESIDE_PROXY = "retag, outside the proxy";

    /** The code of a library that loses its tag. It is stored because only a command that lists the names sees it. */
    static final String FRAMEWORK = "framework";

    /** The code of a key that a function or script uses outside its KEYS, where no proxy can map it. */
    static final String UNMAPPED_NAME = "unmapped-name";

    /** The code under which too many cases of an operation that works behind proxies are counted. */
    private static final String SPLITTABLE = "splittable";

    private static final Set<String> MAPPED_BY_PROXY =
            Set.of(Sighting.BUILT_NAME, Sighting.KEY_PATTERN, Sighting.NOTIFICATIONS);
    private static final Script REMEMBER = Script.load(Sighting.class, "remember.lua");

    private final Plan plan;
    private final Mapping mapping;
    private final boolean separate;
    private final Map<String, SeenCase> byField = new LinkedHashMap<>();

    /** The codes of which there were more cases than are kept. */
    private final Set<String> overflowed = new TreeSet<>();

    private final boolean behindProxies;

    Sightings(Plan plan, boolean separate, boolean behindProxies) {
        this.behindProxies = behindProxies;
        this.plan = plan;
        this.mapping = plan.mapping();
        this.separate = separate;
    }

    /** Counts what this command has seen, if the plan changes it. */
    void add(Sighting candidate) {
        SeenCase seen = note(judged(candidate, false), "");
        if (seen != null) {
            seen.count++;
        }
    }

    /** Counts an operation whose keys share a slot today, and says whether the plan breaks it. */
    boolean add(KeyedOperation operation, String client) {
        SeenCase seen = note(parted(operation), "");
        if (seen == null) {
            return false;
        }
        seen.count++;
        seen.describe(operation, List.of(client));
        return reportedAs(seen).equals(Sighting.CROSS_SLOT);
    }

    /** Adds the operations that proxies have counted on the source tags, from before the job too. */
    void add(Observations proxies) {
        add(proxies, 0);
    }

    /** Only those that have run since this time. */
    void add(Observations proxies, long sinceMs) {
        List<Key> namedTags = mapping.sources().stream()
                .map(source -> Key.of(source.prefix()).tag())
                .filter(Objects::nonNull)
                .toList();
        for (SeenOperation counted : proxies.operations()) {
            if (counted.lastSeenMs() < sinceMs) {
                continue;
            }
            for (Key tag : Stream.concat(counted.callsByTag().keySet().stream(), namedTags.stream())
                    .distinct()
                    .toList()) {
                KeyedOperation operation = proxies.on(counted, tag);
                SeenCase seen = operation == null
                        ? null
                        : note(
                                parted(operation.only(key -> key.slot() == tag.slot())),
                                lastSeen(counted.lastSeenMs(), "a proxy"));
                if (operation != null && seen != null) {
                    seen.count += counted.callsByTag().getOrDefault(tag, 1L);
                    seen.byProxy |= !operation.hidesKeys();
                    seen.describe(operation, counted.clients());
                }
            }
        }
    }

    private @Nullable Sighting parted(KeyedOperation operation) {
        List<KeyUse> uses = operation.uses(key -> Sighting.Home.of(mapping, separate, key));
        return KeyUse.sighting(mapping, separate, operation.command(), uses, operation.calls());
    }

    /** The sighting's case. One past the limit is not kept, and only its code is noted. */
    private @Nullable SeenCase note(@Nullable Sighting sighting, String when) {
        if (sighting == null) {
            return null;
        }
        String field = field(sighting);
        SeenCase known = byField.get(field);
        SeenCase seen = known != null ? known : new SeenCase(sighting, when, plan, separate);
        if (known == null && byField.size() < MAX_CASES) {
            byField.put(field, seen);
        } else if (known == null) {
            overflowed.add(seen.worksBehindProxies() ? SPLITTABLE : sighting.code());
        }
        return seen;
    }

    private static String lastSeen(long atMs, String by) {
        return " (last seen " + Instant.ofEpochSecond(atMs / 1000) + " by " + Key.of(by) + ")";
    }

    private String field(Sighting sighting) {
        if (sighting.code().equals(UNMAPPED_NAME)) {
            return UNMAPPED_NAME + " " + sighting.command();
        }
        boolean vague = sighting.code().equals(Sighting.CROSS_SLOT)
                && (sighting.ties().isEmpty() || sighting.ties().contains(Tie.UNKNOWN.word()));
        return sighting.field(mapping) + (vague ? " ?" : "");
    }

    /** What {@code accept} calls it. A script is one case, whatever keys it uses. */
    String caseOf(Sighting sighting) {
        return sighting.code().equals(UNMAPPED_NAME) ? sighting.command() : sighting.caseIn(mapping);
    }

    private String reportedAs(SeenCase seen) {
        if (behindProxies && seen.parting instanceof Parting.Split && !seen.needsNoPlan()) {
            return FindingCode.NEEDS_PROXY.toString();
        }
        return reportedAs(seen.needsNoPlan() ? SPLITTABLE : seen.sighting.code());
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
    private @Nullable Sighting judged(Sighting seen, boolean byProxy) {
        return switch (seen.code()) {
            case Sighting.CROSS_SLOT ->
                Sighting.crossSlot(mapping, separate, seen.command(), seen.keys(), seen.ties(), seen.detail());
            case Sighting.BUILT_NAME, UNMAPPED_NAME -> {
                // A proxy cannot see which keys a function goes on to use, so it reports one whatever it declares.
                if (byProxy
                        && seen.keys().stream().noneMatch(key -> key.toString().contains("*"))) {
                    yield seen;
                }
                List<Key> renamed = seen.keys().stream()
                        .filter(this::isRenamed)
                        .limit(FindingCode.EXAMPLES)
                        .toList();
                yield renamed.isEmpty() ? null : new Sighting(seen.code(), seen.command(), renamed, seen.detail());
            }
            case Sighting.KEY_PATTERN -> difference(seen).isPresent() ? seen : null;
            case Sighting.PIPELINE_ORDER ->
                plan.relaxations().unordered() && seen.command().equals("pipelined commands") ? null : seen;
            case Sighting.PROXY_ACL ->
                !seen.detail().isEmpty() || seen.keys().stream().anyMatch(key -> mapping.forward(key) != null)
                        ? seen
                        : null;
            case Sighting.SPLIT_COMMAND ->
                Sighting.crossSlot(mapping, separate, "", seen.keys(), "") != null ? seen : null;
            case FRAMEWORK ->
                Libraries.loseTheirTag(seen.keys(), mapping) && !Libraries.worksRelaxed(seen, plan.relaxations())
                        ? seen
                        : null;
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

    Optional<GlobDifference> difference(Sighting pattern) {
        List<Glob> globs = pattern.keys().stream()
                .map(Glob::of)
                .filter(glob -> !GlobDifference.isMeantForNewNames(glob, mapping))
                .toList();
        return GlobDifference.find(mapping, globs, globs);
    }

    /** Stores what this command saw. False if the user may not. */
    boolean store(Cluster source) {
        Key hash = Key.of(Sighting.hashOf(plan.job()));
        List<SeenCase> fresh =
                byField.values().stream().filter(seen -> seen.when.isEmpty()).toList();
        if (fresh.isEmpty()) {
            return true;
        }
        Command command = REMEMBER.on(List.of(hash));
        long now = source.timeAt(hash.slot());
        String by = behindProxies ? BESIDE_PROXY : DIRECT;
        fresh.forEach(seen -> command.add(field(seen.sighting)).add(seen.sighting.value(by, now)));
        overflowed.forEach(code -> command.add(code).add(""));
        ServerReply reply = source.callAll(List.of(command)).get(0);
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
                boolean byProxy = !old.by().equals(DIRECT) && !old.by().equals(BESIDE_PROXY);
                SeenCase seen = note(judged(old.sighting(), byProxy), lastSeen(old.atMs(), old.by()));
                if (seen != null) {
                    seen.count = Math.max(1, seen.count);
                    seen.byProxy |= byProxy;
                }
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

    List<Sighting> all() {
        return byField.values().stream().map(seen -> seen.sighting).toList();
    }

    List<Finding> findings() {
        return new TrafficFindings(plan, this).all();
    }

    /** The cases that count for this finding, the most frequent first. */
    List<SeenCase> casesOf(FindingCode code) {
        Set<String> described = byField.values().stream()
                .filter(seen -> seen.byProxy && seen.parting != null && !seen.isVague())
                .map(this::subjectOf)
                .collect(Collectors.toSet());
        return byField.values().stream()
                .filter(seen -> reportedAs(seen).equals(code.toString()))
                .filter(seen -> !(seen.isVague() && described.contains(subjectOf(seen))))
                .sorted(Comparator.comparingLong(seen -> -seen.count))
                .toList();
    }

    /** What a proxy's account of an operation replaces, since it knows how the keys are used. */
    private String subjectOf(SeenCase seen) {
        return seen.sighting.command().startsWith("EVALSHA") ? seen.sighting.command() : caseOf(seen.sighting);
    }

    /** Whether this finding has more cases than are kept. */
    boolean hasOverflowed(FindingCode code) {
        return overflowed.stream().map(this::reportedAs).anyMatch(code.toString()::equals);
    }

    boolean isBehindProxies() {
        return behindProxies;
    }
}
