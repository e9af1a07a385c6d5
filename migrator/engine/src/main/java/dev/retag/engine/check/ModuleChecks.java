package dev.retag.engine.check;

import dev.retag.client.names.Key;
import dev.retag.client.names.KeyShape;
import dev.retag.client.names.Mapping;
import dev.retag.engine.plan.Case;
import dev.retag.engine.plan.Finding;
import dev.retag.engine.plan.FindingCode;
import dev.retag.engine.plan.Plan;
import dev.retag.engine.redis.wire.Command;
import dev.retag.engine.redis.wire.Commands;
import dev.retag.engine.redis.wire.ServerReply;
import dev.retag.redis.Glob;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What modules keep about a key outside its value, which a copy loses or doubles: search-index, linked-key and counted-twice. */
final class ModuleChecks {
    static final String TIME_SERIES = "TSDB-TYPE";
    private static final int MAX_CASES = 1000;

    private final Plan plan;
    private final Mapping mapping;
    private final Unchecked unchecked;
    private final boolean sameCluster;
    private final Map<String, Case> links = new LinkedHashMap<>();
    private final Map<String, Case> countedTwice = new LinkedHashMap<>();

    ModuleChecks(Plan plan, boolean sameCluster, Unchecked unchecked) {
        this.sameCluster = sameCluster;
        this.plan = plan;
        this.mapping = plan.mapping();
        this.unchecked = unchecked;
    }

    /** Compares the indexes of the nodes that hold the old names with those of the nodes that get the new ones. */
    Optional<Finding> searchIndexes(Collection<Commands> sources, Collection<Commands> targets) {
        Map<Key, List<Glob>> before = prefixes(sources);
        Map<Key, List<Glob>> after = sameCluster ? before : prefixes(targets);
        if (sameCluster) {
            before.forEach(this::noteIfBothNamesAreIndexed);
        }
        List<Case> cases = Stream.concat(before.keySet().stream(), after.keySet().stream())
                .distinct()
                .flatMap(index -> GlobDifference.find(
                        mapping, before.getOrDefault(index, List.of()), after.getOrDefault(index, List.of()))
                        .map(difference -> new Case(index.toString(), "the index " + index + " " + difference, 1))
                        .stream())
                .toList();
        return FindingCode.SEARCH_INDEX.found(
                plan,
                "The PREFIX of a search index covers only one of a key's two names, so documents would leave or enter"
                        + " the index without an error.",
                "Create an index whose PREFIX covers the new names, and point searches at it at the cutover"
                        + " (FT.ALIASUPDATE). Or choose new names that keep the prefix.",
                cases);
    }

    private void noteIfBothNamesAreIndexed(Key index, List<Glob> prefixes) {
        if (GlobDifference.find(mapping, prefixes, prefixes).isEmpty()) {
            GlobDifference.find(mapping, prefixes, List.of())
                    .ifPresent(key -> count(
                            countedTwice,
                            "index " + index,
                            "the index " + index + " covers both " + key.oldName() + " and " + key.newName()));
        }
    }

    private Map<Key, List<Glob>> prefixes(Collection<Commands> nodes) {
        Map<Key, List<Glob>> prefixes = new TreeMap<>();
        for (Commands node : nodes) {
            ServerReply listed = ask(node, Command.of("FT._LIST"), "search indexes");
            for (ServerReply index : listed.isList() ? listed.items() : List.<ServerReply>of()) {
                prefixes.computeIfAbsent(Key.of(index.bytes()), name -> prefixesOf(node, name));
            }
        }
        return prefixes;
    }

    /** An index with no prefix covers every key. */
    private List<Glob> prefixesOf(Commands node, Key index) {
        List<ServerReply> prefixes = items(field(
                field(ask(node, Command.of("FT.INFO", index.bytes()), "search indexes"), "index_definition"),
                "prefixes"));
        return prefixes.isEmpty()
                ? List.of(Glob.startingWith(new byte[0]))
                : prefixes.stream()
                        .map(prefix -> Glob.startingWith(prefix.bytes()))
                        .toList();
    }

    static boolean hasTimeSeries(Commands node) {
        return !node.callAll(List.of(Command.of("TS.INFO"))).get(0).error().contains("unknown command");
    }

    /** Reads the compaction rules and labels of those time series that move. */
    void readLinks(Commands cluster, List<Key> listed) {
        List<Key> series =
                listed.stream().filter(name -> mapping.forward(name) != null).toList();
        List<ServerReply> infos = cluster.callAll(
                series.stream().map(name -> Command.of("TS.INFO", name)).toList());
        for (int i = 0; i < series.size(); i++) {
            noteLinks(series.get(i), noted(infos.get(i), "TS.INFO", "compaction rules"));
        }
    }

    private void noteLinks(Key series, ServerReply info) {
        if (sameCluster && !items(field(info, "labels")).isEmpty()) {
            count(countedTwice, "labels " + KeyShape.of(series, mapping), series + " has labels, and so will its copy");
        }
        ServerReply source = field(info, "sourceKey");
        List<ServerReply> rules = items(field(info, "rules"));
        String link = !rules.isEmpty()
                ? " is compacted into " + Key.of(rules.get(0).items().get(0).bytes())
                : source == null || source.isNil() ? "" : " is compacted from " + Key.of(source.bytes());
        if (!link.isEmpty()) {
            count(links, KeyShape.of(series, mapping), series + link);
        }
    }

    private static void count(Map<String, Case> cases, String wanted, String example) {
        String name = cases.size() < MAX_CASES || cases.containsKey(wanted) ? wanted : "";
        cases.merge(
                name, new Case(name, example, 1), (first, next) -> new Case(name, first.example(), first.count() + 1));
    }

    /** Comes after {@link #searchIndexes} and {@link #readLinks}. */
    Optional<Finding> countedTwice() {
        return FindingCode.COUNTED_TWICE.found(
                plan,
                "From the copy until the cleanup a key exists under both its names, and a search or a query by label"
                        + " (TS.MRANGE, TS.MGET) finds both. Its results and totals are doubled meanwhile.",
                "Give the index a PREFIX that covers only the old names, and a second index the new. Or copy to another"
                        + " cluster with --target-url, or keep these keys. If doubled results do no harm for that long,"
                        + " accept this.",
                countedTwice.values());
    }

    Optional<Finding> linkedKeys() {
        return FindingCode.LINKED_KEY.found(
                plan,
                "A time series that moves has compaction rules, which DUMP leaves out. After the cutover its"
                        + " compactions would stop, without an error.",
                "List these keys under \"keep\". Or accept this, give each series and its compactions one new tag,"
                        + " and run TS.CREATERULE on the new names at the cutover.",
                links.values());
    }

    private ServerReply ask(Commands node, Command command, String subject) {
        return noted(node.callAll(List.of(command)).get(0), command.toString(), subject);
    }

    /** A server without the module calls the command unknown before it looks at the user's rights. */
    private ServerReply noted(ServerReply reply, String command, String subject) {
        if (reply.isError("NOPERM")) {
            unchecked.add(Unchecked.Subject.MODULES, command + " is not allowed, so " + subject + " were not checked.");
        }
        return reply;
    }

    private static @Nullable ServerReply field(@Nullable ServerReply fields, String name) {
        List<ServerReply> items = items(fields);
        for (int i = 0; i + 1 < items.size(); i++) {
            if (!items.get(i).isList()
                    && !items.get(i).isNil()
                    && items.get(i).text().equals(name)) {
                return items.get(i + 1);
            }
        }
        return null;
    }

    private static List<ServerReply> items(@Nullable ServerReply reply) {
        return reply != null && reply.isList() ? reply.items() : List.of();
    }
}
