package dev.retag.engine.check;

import dev.retag.client.names.Key;
import dev.retag.client.names.Mapping;
import dev.retag.client.names.SlotSet;
import dev.retag.engine.Progress;
import dev.retag.engine.Workers;
import dev.retag.engine.check.WavePlanner.Schedule;
import dev.retag.engine.check.WavePlanner.Shortage;
import dev.retag.engine.pace.Pacer;
import dev.retag.engine.plan.Finding;
import dev.retag.engine.plan.Plan;
import dev.retag.engine.redis.cluster.Cluster;
import dev.retag.engine.redis.cluster.ClusterPair;
import dev.retag.engine.redis.cluster.KeyScan;
import dev.retag.engine.redis.cluster.TopologyStamp;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * What names and node statistics show before a wave writes anything, and which slots that wave takes. It costs one
 * scan of each node.
 */
public final class Preflight {
    /**
     * @param remaining the target slots that no wave has started
     * @param wavesLeft how many waves share them, this one included
     * @param firstWave whether nothing was moved yet; then no-match applies, and no-room is judged for every wave
     */
    public record Request(SlotSet remaining, int wavesLeft, boolean firstWave) {}

    /**
     * @param wave the next wave's target slots
     * @param keysBySlot the keys still to move, by target slot
     * @param waveKeys those of the next wave
     */
    @SuppressWarnings("ArrayRecordComponent")
    public record Result(List<Finding> findings, SlotSet wave, long[] keysBySlot, long waveKeys) {
        public Result with(List<Finding> more) {
            return new Result(Stream.concat(findings.stream(), more.stream()).toList(), wave, keysBySlot, waveKeys);
        }
    }

    private record ListedNames(RuleChecks checks, Moves moves, SizeSample sample, Examples taken) {
        void count(int rule, Key old, Key renamed) {
            checks.check(rule, old, renamed);
            sample.offer(rule, old);
            moves.leave(old.slot(), 1, 0);
            moves.arrive(renamed.slot(), 1, 0);
        }
    }

    private Preflight() {}

    /** @param listed is told of every name in the source tags, and perhaps of others */
    public static Result check(
            ClusterPair clusters, Plan plan, Request request, Pacer pacer, Progress progress, Consumer<Key> listed) {
        SlotSet shared = sharedSlots(clusters, plan.mapping());
        SlotSet apart = request.remaining().minus(shared);
        Workers.Task<Examples> taken = Workers.start(() -> NameScans.taken(clusters.target(), plan, apart, pacer));
        ListedNames listing = clusters.source()
                .retrying(() -> list(clusters, plan, request.remaining(), shared, pacer, progress, listed));
        Moves moves = listing.moves();
        List<Server> servers = Server.of(clusters);
        List<Finding> findings = new ArrayList<>(listing.checks().findings(request.firstWave()));
        ServerChecks.versionSkew(plan, clusters, servers, moves).ifPresent(findings::add);

        ServerChecks.weakTarget(plan, clusters, request.remaining()).ifPresent(findings::add);
        ServerChecks.clockSkew(plan, clusters).ifPresent(findings::add);
        listing.sample().weigh(clusters.source(), pacer, moves);
        Footprint.addSlotIndexes(servers, moves);
        WavePlanner planner = WavePlanner.of(servers, request.remaining(), moves);
        Schedule schedule = planner.schedule(request.wavesLeft());
        List<Shortage> shortages = schedule.shortages().stream()
                .filter(shortage -> request.firstWave() || shortage.wave() == 1)
                .toList();
        ServerChecks.noRoom(plan, servers, shortages, planner, request.wavesLeft())
                .ifPresent(findings::add);
        SlotSet wave = schedule.firstWave();
        if (request.firstWave()) {
            InfoFields.finding(clusters, plan).ifPresent(findings::add);
            OtherDatabases.finding(clusters.source(), plan, pacer).ifPresent(findings::add);
        }
        if (request.firstWave() && moves.keys() == 0) {
            findings.add(NameScans.noMatch(plan));
        }
        listing.taken().addAll(taken.await());
        NameScans.targetExists(plan, listing.taken()).ifPresent(findings::add);
        long waveKeys = wave.stream().mapToLong(slot -> moves.keysTo[slot]).sum();
        return new Result(List.copyOf(findings), wave, moves.keysTo, waveKeys);
    }

    /** The target slots of the nodes that hold old names. One scan of those nodes finds both kinds of name. */
    static SlotSet sharedSlots(ClusterPair clusters, Mapping mapping) {
        return clusters.separate()
                ? SlotSet.NONE
                : clusters.source()
                        .topology()
                        .slotsBeside(KeyScan.Scope.of(mapping.sources()).slots());
    }

    /** One glob for both: what they start with once the tags' leading star is set aside, anywhere in a name. */
    static KeyScan.Scope anywhere(KeyScan.Scope tags, KeyScan.Scope targets) {
        Key bare = Key.parse(tags.glob().toString().replaceFirst("^\\*", ""));
        return new KeyScan.Scope(
                Key.parse("*"
                        + new KeyScan.Scope(bare, tags.slots())
                                .alsoMatching(targets)
                                .glob()),
                tags.slots());
    }

    /** A name that SCAN repeats counts twice here. These counts only size waves and progress bars. */
    private static ListedNames list(
            ClusterPair clusters,
            Plan plan,
            SlotSet remaining,
            SlotSet shared,
            Pacer pacer,
            Progress progress,
            Consumer<Key> listed) {
        Cluster source = clusters.source();
        Mapping mapping = plan.mapping();
        boolean oneRule = mapping.rules().size() == 1;
        ListedNames listing = new ListedNames(
                new RuleChecks(plan, !clusters.separate()), new Moves(), new SizeSample(mapping), new Examples());
        KeyScan.Scope targets = KeyScan.Scope.of(mapping.targets());
        SlotSet wanted = targets.slots().intersect(remaining).intersect(shared);
        KeyScan.Scope tags = KeyScan.Scope.tagsOf(mapping.sources());
        KeyScan.Scope scope = wanted.isEmpty() ? tags : anywhere(tags, targets);
        progress.begin("checking names", 0, 0);

        TopologyStamp newNames = TopologyStamp.of(source, wanted);
        try (KeyScan scan = new KeyScan(source, scope, "", pacer::keysAtOnce)) {
            for (List<Key> keys = scan.next(); keys != null; keys = scan.next()) {
                pacer.admit(0);
                for (Key name : keys) {
                    listed.accept(name);
                    if (wanted.contains(name.slot()) && mapping.back(name) != null) {
                        listing.taken().add(name::toString);
                    }
                    Key renamed = mapping.forward(name);
                    if (renamed != null && remaining.contains(renamed.slot())) {
                        listing.count(oneRule ? 0 : mapping.ruleOf(name), name, renamed);
                    }
                }
                progress.advance(keys.size());
            }
        }
        newNames.confirm(source);
        return listing;
    }
}
