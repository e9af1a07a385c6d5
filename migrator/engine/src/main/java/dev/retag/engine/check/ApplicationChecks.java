package dev.retag.engine.check;

import dev.retag.client.names.Key;
import dev.retag.client.names.Mapping;
import dev.retag.client.names.SlotSet;
import dev.retag.client.protocol.CatalogueEntry;
import dev.retag.client.protocol.ProxyName;
import dev.retag.client.protocol.Sighting;
import dev.retag.engine.Progress;
import dev.retag.engine.catalogue.CatalogueStore;
import dev.retag.engine.catalogue.Chain;
import dev.retag.engine.check.layout.Layout;
import dev.retag.engine.check.layout.Libraries;
import dev.retag.engine.check.layout.LibraryFinder;
import dev.retag.engine.check.layout.RedissonSigns;
import dev.retag.engine.check.traffic.ConnectionNames;
import dev.retag.engine.check.traffic.KeyGroup;
import dev.retag.engine.check.traffic.Observations;
import dev.retag.engine.check.traffic.Traffic;
import dev.retag.engine.check.traffic.TrafficSource;
import dev.retag.engine.check.traffic.TrafficSummary;
import dev.retag.engine.pace.Pacer;
import dev.retag.engine.plan.Blocker;
import dev.retag.engine.plan.Finding;
import dev.retag.engine.plan.Plan;
import dev.retag.engine.redis.cluster.Cluster;
import dev.retag.engine.redis.cluster.ClusterPair;
import dev.retag.engine.redis.cluster.KeyScan;
import dev.retag.engine.redis.cluster.NodeClients;
import dev.retag.engine.redis.wire.Command;
import dev.retag.engine.redis.wire.Commands;
import dev.retag.engine.state.JobStore;
import dev.retag.engine.storednames.ProxiedNames;
import dev.retag.engine.survey.PlanReport;
import dev.retag.engine.survey.PlanReport.TrafficVerdict;
import dev.retag.engine.survey.StayingKeys;
import dev.retag.engine.survey.UnmatchedKeys;
import dev.retag.redis.traffic.TrafficProfile;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Whether the application will still work under the new names, as far as its traffic, its subscribers, its libraries'
 * keys and the servers' modules show. {@link #watch} first, then {@link #listed} for each name, then {@link #findings}.
 */
public final class ApplicationChecks {
    private final ClusterPair clusters;
    private final Plan plan;
    private final Mapping mapping;
    private final SlotSet sourceSlots;
    private final Sightings sightings;
    final WholeWrites wholeWrites = new WholeWrites();
    private final LibraryFinder libraries = new LibraryFinder();
    private final Unchecked unchecked = new Unchecked();
    private final Set<String> notes = new LinkedHashSet<>();
    private final ModuleChecks modules;
    private final Observations proxies;

    /** What MONITOR shows beside the proxies. */
    private final Observations direct = new Observations();

    public ApplicationChecks(ClusterPair clusters, Plan plan) {
        this.clusters = clusters;
        this.plan = plan;
        this.mapping = plan.mapping();
        this.sourceSlots = KeyScan.Scope.of(mapping.sources()).slots();
        this.proxies = Observations.ofProxies(clusters.source(), plan.job());
        this.sightings =
                new Sightings(plan, clusters.separate(), ProxiedNames.isBehindProxies(clusters.source(), plan));
        this.modules = new ModuleChecks(plan, !clusters.separate(), unchecked);
    }

    /** What earlier commands and the job's proxies have seen, judged by this plan. It costs a few commands. */
    public static List<Finding> remembered(ClusterPair clusters, Plan plan) {
        return remembered(clusters.source(), clusters.separate(), plan);
    }

    /** @param separate whether the new names are on another cluster */
    public static List<Finding> remembered(Cluster source, boolean separate, Plan plan) {
        Sightings sightings = new Sightings(plan, separate, ProxiedNames.isBehindProxies(source, plan));
        sightings.add(Observations.ofProxies(source, plan.job()));
        sightings.recall(source);
        return sightings.findings();
    }

    /** What these operations show against a plan for one cluster. Nothing is read or stored. */
    public static List<Finding> judge(Plan plan, List<KeyGroup> operations, boolean behindProxies) {
        Sightings sightings = new Sightings(plan, false, behindProxies);
        Breakage breakage = new Breakage(plan.mapping(), sightings);
        operations.forEach(breakage);
        breakage.end();
        return sightings.findings();
    }

    /** The operations on several keys that were stored with the job in the last {@code ageMs}. */
    public static List<Sighting> recentOperations(Cluster source, String job, long ageMs) {
        Key hash = Key.of(Sighting.hashOf(job));
        long since = source.timeAt(hash.slot()) - ageMs;
        return source.call(Command.of("HGETALL", hash)).texts().entrySet().stream()
                .filter(field -> field.getKey().startsWith(Sighting.CROSS_SLOT + " "))
                .map(field -> Sighting.parse(field.getValue()))
                .filter(stored -> stored.atMs() > since)
                .map(Sighting.Stored::sighting)
                .toList();
    }

    /** The same for a forgotten job, which takes no findings: the operations that the proxies have counted, and it parts. */
    public static List<Sighting> countedOperations(Cluster source, Plan plan, boolean separate, long ageMs) {
        long since = source.timeAt(TrafficProfile.HASH.slot()) - ageMs - TrafficProfile.WRITTEN_EVERY_MS;
        Sightings sightings = new Sightings(plan, separate, true);
        sightings.add(Observations.ofProxies(source, plan.job()), since);
        return sightings.all();
    }

    /** Clears what is stored with the job. What the proxies have counted stays, for the next draft. */
    public static void forgetFindings(Cluster source, String job) {
        Sightings.forget(source, job);
    }

    /** Clears what is remembered, so that only what is seen from now on counts. */
    public static void forget(Cluster source, String job) {
        Sightings.forget(source, job);
        Observations.clear(source);
    }

    /** Observes the source nodes, or a log of them. Null for no source. */
    public @Nullable TrafficVerdict watch(@Nullable TrafficSource source, Progress progress) {
        if (source == null) {
            return null;
        }
        Breakage breakage = new Breakage(mapping, sightings);
        TrafficSummary summary;
        if (source instanceof TrafficSource.Brief && proxies.proxiesSeeEverything(clusters.source(), sourceSlots)) {
            long commands = proxies.proxiedLoad().stream()
                    .mapToLong(TrafficProfile::commands)
                    .sum();
            summary = new TrafficSummary(proxies.describeProxies(), commands, "");
        } else if (source instanceof TrafficSource.Brief && hasProxyInDisguise()) {
            summary = new TrafficSummary(
                    "no node",
                    0,
                    "CLIENT LIST is not allowed, so a proxy's traffic cannot be told"
                            + " from other traffic. Only what the proxies report was checked.");
        } else {
            Set<Key> ownScans = ownScans();
            // A proxy judges its own traffic only once it is at the job's gate.
            Set<String> registered =
                    new JobStore(clusters.source(), plan.job()).clients().keySet();
            Predicate<String> unaware = name -> {
                String proxy = ProxyName.owner(plan.job(), name);
                return proxy != null && ProxyName.followsCatalogue(proxy) && !registered.contains(proxy);
            };
            Traffic.Ignored ignored = new Traffic.Ignored(
                    unaware.negate().and(name -> ConnectionNames.isProxyOf(plan.job(), name)),
                    unaware,
                    ownScans::contains);
            summary = new Traffic(
                            clusters.source(),
                            ignored,
                            progress,
                            breakage.andThen(wholeWrites).andThen(direct))
                    .observe(source, sourceSlots);
            direct.monitorEnded(summary);
        }
        if (!summary.gap().isEmpty()) {
            unchecked.add(Unchecked.Subject.TRAFFIC, summary.gap());
        }
        breakage.end();
        return breakage.verdict(summary);
    }

    private boolean hasProxyInDisguise() {
        Cluster source = clusters.source();
        return ProxiedNames.clients(source, plan).stream().anyMatch(ProxyName::isProxy)
                && NodeClients.of(source, "normal").isEmpty();
    }

    /** The patterns with which another retag may be scanning for this job. */
    private Set<Key> ownScans() {
        List<KeyScan.Scope> scopes = List.of(
                KeyScan.Scope.of(mapping.sources()),
                KeyScan.Scope.tagsOf(mapping.sources()),
                KeyScan.Scope.of(mapping.targets()));
        return scopes.stream()
                .flatMap(one ->
                        scopes.stream().map(other -> one.alsoMatching(other).glob()))
                .collect(Collectors.toSet());
    }

    /** A name in the source tags, whether it moves or stays. */
    public void listed(Key name) {
        libraries.offer(name);
    }

    /** Stores with the job what was seen, and adds what was stored before. */
    public List<Finding> findings(Pacer pacer) {
        Cluster source = clusters.source();
        source.retrying(() -> {
            if (nodes(source, sourceSlots).values().stream().anyMatch(ModuleChecks::hasTimeSeries)) {
                KeyScan.eachOfType(source, KeyScan.Scope.of(mapping.sources()), ModuleChecks.TIME_SERIES, page -> {
                    pacer.admit(0);
                    modules.readLinks(source, page);
                });
            }
            return true;
        });
        return quickFindings();
    }

    /**
     * What may have changed since the wave's checks, in a few round trips: subscribers, indexes, what proxies have
     * stored, and keys that have appeared in the source tags and stay there.
     *
     * @param listed a recent listing of the keys that stay, or null to scan for them
     */
    public List<Finding> beforeSwitch(@Nullable List<Key> listed, Pacer pacer) {
        UnmatchedKeys unmatched = clusters.source().retrying(() -> {
            UnmatchedKeys keys = new UnmatchedKeys(mapping);
            new StayingKeys(clusters, plan, pacer).each(listed, key -> {
                listed(key);
                if (mapping.ruleOf(key) == Mapping.UNMATCHED) {
                    keys.add(key, 0);
                }
            });
            return keys;
        });
        List<Finding> findings = quickFindings();
        NameChecks.unmatched(plan, unmatched).ifPresent(findings::add);
        return findings;
    }

    private List<Finding> quickFindings() {
        Cluster source = clusters.source();
        source.retrying(this::findSubscribers).forEach(sightings::add);
        Libraries recognised = recognised();
        recognised.needingNewNames(mapping, clusters.separate()).forEach(sightings::add);
        if (!sightings.store(source)) {
            notes.add("This user may not write " + Sighting.hashOf(plan.job()) + ", so what the traffic showed is"
                    + " not remembered: a later command is stopped only if it sees the same.");
        }
        sightings.add(proxies);
        if (proxies.isIncomplete()) {
            notes.add(
                    "The proxies have seen more kinds of operation than they keep, so a rare one may show only during the job.");
        }
        if (sightings.recall(source)) {
            notes.add(
                    "Scripts, key patterns and subscribers that were seen before the proxy started are left out, because it maps those. Everything that uses these keys must go through it.");
        }
        List<Finding> findings = new ArrayList<>();
        recognised
                .finding(plan, clusters.separate(), sightings.isBehindProxies())
                .ifPresent(findings::add);
        findings.addAll(sightings.findings());
        source.retrying(this::searchIndexes).ifPresent(findings::add);
        modules.linkedKeys().ifPresent(findings::add);
        modules.countedTwice().ifPresent(findings::add);
        clusters.retrying(this::missingFunctions).ifPresent(findings::add);
        for (CatalogueEntry earlier : new Chain(new CatalogueStore(source).glance()).before(plan.job(), mapping)) {
            if (plan.rewrites()
                    && !sightings.isBehindProxies()
                    && earlier.gate().containsKey(CatalogueEntry.STORED_NAMES)) {
                unchecked.add(
                        Unchecked.Subject.EARLIER_NAMES,
                        "Values may hold names from before job " + earlier.job()
                                + ", which a rewrite leaves as they are. Only retag proxy understands them.");
            }
        }
        unchecked.finding(plan).ifPresent(findings::add);
        return findings;
    }

    /** Comes after {@link #findings}. */
    List<Blocker> blockers(List<PlanReport.RuleForecast> rules) {
        return new TrafficFindings(plan, sightings).blockers(rules);
    }

    /** A sample of the keys in use, each with the commands a second that it stands for. */
    Map<Key, Double> commandRates() {
        return Observations.rates(Stream.concat(proxies.proxiedLoad().stream(), direct.monitoredLoad().stream())
                .toList());
    }

    boolean isBehindProxies() {
        return sightings.isBehindProxies();
    }

    /** What could not be checked or remembered, as sentences. */
    public List<String> unchecked() {
        return Stream.concat(unchecked.reasons().stream(), notes.stream()).toList();
    }

    private Libraries recognised() {
        return libraries.confirm(
                clusters.source(),
                unit -> unit.layout().split() == Layout.Split.BY_QUEUE
                        || !Libraries.parted(unit, mapping, clusters.separate()).isEmpty(),
                this::mayLockUnseen);
    }

    /** Traffic that shows Redisson's locks is judged by their real names, and a plan that names them has weighed them. */
    private boolean mayLockUnseen(List<Key> keys) {
        return !proxies.showsRedisson()
                && !direct.showsRedisson()
                && !mapping.toJson().contains("redisson_")
                && new RedissonSigns(clusters.source()).hasTakenLocks(keys);
    }

    private List<Sighting> findSubscribers() {
        List<Sighting> found = new ArrayList<>();
        int database = clusters.source().access().database();
        nodes(clusters.source(), sourceSlots)
                .values()
                .forEach(node -> new Subscribers(plan, node, database, found::add, unchecked).check());
        return found;
    }

    private Optional<Finding> searchIndexes() {
        return modules.searchIndexes(
                nodes(clusters.source(), sourceSlots).values(),
                nodes(clusters.target(), SlotSet.ALL).values());
    }

    private Optional<Finding> missingFunctions() {
        SlotSet targetSlots = KeyScan.Scope.of(mapping.targets()).slots();
        return new FunctionLibraries(plan, unchecked)
                .finding(nodes(clusters.source(), sourceSlots), nodes(clusters.target(), targetSlots));
    }

    /** The primaries of these slots, by address. */
    private static Map<String, Commands> nodes(Cluster cluster, SlotSet slots) {
        Map<String, Commands> nodes = new LinkedHashMap<>();
        cluster.topology().primariesOf(slots).forEach(node -> nodes.put(node.address(), cluster.on(node)));
        return nodes;
    }
}
