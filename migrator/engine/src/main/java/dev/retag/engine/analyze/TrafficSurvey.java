package dev.retag.engine.analyze;

import dev.retag.client.names.Key;
import dev.retag.client.names.SlotSet;
import dev.retag.engine.Progress;
import dev.retag.engine.analyze.AnalysisReport.BusyTag;
import dev.retag.engine.analyze.AnalysisReport.TrafficLoad;
import dev.retag.engine.analyze.draft.SeenTraffic;
import dev.retag.engine.analyze.draft.TagProfile;
import dev.retag.engine.check.traffic.KeyGroup;
import dev.retag.engine.check.traffic.Observations;
import dev.retag.engine.check.traffic.Traffic;
import dev.retag.engine.check.traffic.TrafficSource;
import dev.retag.engine.check.traffic.TrafficSummary;
import dev.retag.engine.redis.cluster.Cluster;
import dev.retag.engine.redis.wire.ServerNode;
import dev.retag.redis.traffic.KeyedOperation;
import dev.retag.redis.traffic.SeenOperation;
import dev.retag.redis.traffic.TrafficProfile;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What an analysis knows of the traffic: what the proxies have counted, and MONITOR where they do not see everything. */
final class TrafficSurvey {
    /** A node with fewer commands a second is not busy, however idle the others are. */
    private static final long BUSY_FROM = 100;

    private final Cluster cluster;
    private final Servers servers;
    private final int top;
    private final Observations seen;
    private final SeenTraffic others = new SeenTraffic();
    private final List<String> notes = new ArrayList<>();
    private List<TrafficProfile> profiles;
    private String source;
    private double coverage = 1;

    TrafficSurvey(Cluster cluster, Servers servers, int top) {
        this.cluster = cluster;
        this.servers = servers;
        this.top = top;
        this.seen = Observations.ofProxies(cluster, "");
        this.profiles = seen.proxiedLoad();
        this.source = seen.describeProxies();
    }

    /** A brief watch covers the nodes of these slots, and those that get more than their share of the commands. */
    void observe(@Nullable TrafficSource asked, SlotSet large, Progress progress) {
        boolean brief = asked instanceof TrafficSource.Brief;
        SlotSet slots = brief ? large.union(busySlots()) : SlotSet.ALL;
        if (asked != null && !slots.isEmpty() && !(brief && seen.proxiesSeeEverything(cluster, slots))) {
            TrafficSummary summary = new Traffic(cluster, Traffic.Ignored.NOBODY, progress, seen.andThen(others::add))
                    .observe(asked, slots);
            seen.monitorEnded(summary);
            if (!summary.gap().isEmpty()) {
                notes.add(summary.gap());
            }
            // MONITOR shows the proxies' commands too.
            if (profiles.isEmpty()
                    || (summary.commands() > 0 && !brief)
                    || summary.commands() >= Diagnosis.FEW_COMMANDS) {
                profiles = seen.monitoredLoad();
                source = summary.source();
                coverage = brief ? (1.0 + rateOf(slots)) / (1 + rateOf(SlotSet.ALL)) : 1;
            }
        }
        if (seen.isIncomplete()) {
            notes.add(
                    "There were more kinds of operation than are kept, so a blocker may be missing. retag plan and the proxies judge each.");
        }
    }

    private SlotSet busySlots() {
        double fairShare = (double) rateOf(SlotSet.ALL) / servers.info().size();
        return servers.info().keySet().stream()
                .map(servers.topology()::slotsOf)
                .filter(slots -> rateOf(slots) >= Math.max(BUSY_FROM, Diagnosis.EVEN * fairShare))
                .reduce(SlotSet.NONE, SlotSet::union);
    }

    /** The commands a second that the primaries of these slots reported. */
    private long rateOf(SlotSet slots) {
        List<ServerNode> nodes = servers.topology().primariesOf(slots);
        return servers.info().entrySet().stream()
                .filter(node -> nodes.contains(node.getKey()))
                .mapToLong(node -> node.getValue().number("instantaneous_ops_per_sec", 0))
                .sum();
    }

    /** The share of the cluster's commands that went to the nodes that {@link #load} is from. */
    double coverage() {
        return coverage;
    }

    /** Null if nothing was observed. */
    @Nullable
    TrafficLoad load() {
        if (profiles.isEmpty()) {
            return null;
        }
        Map<Key, Long> byTag = new TreeMap<>();
        profiles.forEach(
                profile -> profile.commandsByTag().forEach((tag, count) -> byTag.merge(tag, count, Long::sum)));
        return new TrafficLoad(
                source,
                profiles.stream().mapToLong(TrafficProfile::commands).sum(),
                byTag.entrySet().stream()
                        .sorted(Map.Entry.<Key, Long>comparingByValue().reversed())
                        .limit(top)
                        .map(tag -> new BusyTag(
                                tag.getKey().toString(),
                                tag.getKey().slot(),
                                servers.ownerOf(tag.getKey().slot()),
                                tag.getValue()))
                        .toList(),
                profiles.stream().mapToLong(TrafficProfile::undercount).sum());
    }

    /** Tells a tag of its operations and its load. */
    void describe(TagProfile tag) {
        tag.inherit(seen::wasMadeIndependent);
        for (SeenOperation kind : seen.operations()) {
            KeyedOperation operation = seen.on(kind, tag.tag());
            if (operation != null) {
                tag.observe(operation, kind.callsByTag().getOrDefault(tag.tag(), 0L), kind.clients());
            }
        }
        Stream.concat(seen.proxiedLoad().stream(), seen.monitoredLoad().stream())
                .forEach(profile ->
                        tag.observeLoad(profile.commandsByTag().getOrDefault(tag.tag(), 0L), profile.sample()));
    }

    boolean showsRedisson() {
        return seen.showsRedisson();
    }

    List<KeyGroup> others() {
        return others.groups();
    }

    boolean sawCommands() {
        return profiles.stream().anyMatch(profile -> profile.commands() > 0)
                || !seen.operations().isEmpty();
    }

    List<String> notes() {
        return notes;
    }
}
