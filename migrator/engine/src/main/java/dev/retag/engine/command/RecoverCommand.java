package dev.retag.engine.command;

import dev.retag.client.names.SlotSet;
import dev.retag.client.protocol.CatalogueEntry;
import dev.retag.engine.job.CommandContext;
import dev.retag.engine.job.Evidence;
import dev.retag.engine.job.JobControl;
import dev.retag.engine.job.KeyStores;
import dev.retag.engine.job.TargetCluster;
import dev.retag.engine.keyspace.KeyStore;
import dev.retag.engine.keyspace.Namespace;
import dev.retag.engine.keyspace.Orphans;
import dev.retag.engine.plan.Plan;
import dev.retag.engine.redis.cluster.ClusterPair;
import dev.retag.engine.state.Change;
import dev.retag.engine.state.Field;
import dev.retag.engine.state.GateStore;
import dev.retag.engine.state.JobState;
import dev.retag.engine.state.Live;
import dev.retag.engine.state.Receipt;
import dev.retag.engine.state.Runner;
import dev.retag.engine.state.SwitchMark;
import dev.retag.engine.state.Transitions;
import dev.retag.redis.split.Relaxations;
import java.time.Duration;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** {@code recover}: rebuilds a gate and a state that were evicted or have gone back in time. It deletes no user key. */
record RecoverCommand(JobControl control, Plan plan, KeyStores stores, Duration clientLease, CommandContext context) {

    /** @param word which names the operator says are live, if given */
    void run(@Nullable Live word) {
        control.acquire(Runner.MAIN);
        JobState state = control.stateEvenIfDamaged();
        SwitchMark newest =
                SwitchMark.later(stores.marks().newest(), control.catalogue().mark());
        boolean gateIsCurrent = state.hasGate() && (newest == null || newest.epoch() <= state.epoch());
        ClusterPair clusters = stores.oldNames().clusters();
        if (!gateIsCurrent && newest != null && newest.target().isEmpty() == clusters.separate()) {
            throw TargetCluster.mismatch(state.job(), newest.target());
        }
        Evidence evidence = new Evidence(
                gateIsCurrent ? state.switched() : null, newest, count(stores.oldNames()), count(stores.newNames()));
        SlotSet switched = evidence.switched(word);
        boolean whole = state.damage().isEmpty() && switched.equals(state.switched());
        if (whole && (gateIsCurrent || (newest == null && evidence.newer().all() == 0))) {
            context.totals().note("The job's state agrees with its keys, so there was nothing to recover.");
            return;
        }
        Change change = Transitions.rebuilt(
                        state, switched, evidence.newer().all() > 0, newest != null && newest.epoch() > 1)
                .set(
                        Field.KEYS,
                        Math.max(evidence.older().all(), evidence.newer().all()));
        Transitions.withUnfinishedWork(change, state, switched, newest, plan.rewrites());
        String id =
                state.has(Field.ID) ? state.text(Field.ID) : UUID.randomUUID().toString();
        change.set(Field.ID, id)
                .logging(control.entry(
                        "recover",
                        switched.isEmpty() ? "the old names are live" : switched.size() + " slots are switched"));
        if (newest == null && !gateIsCurrent) {
            dropReceiptsOfOrphans(SlotSet.ALL.minus(switched));
        }
        // Clients refuse an epoch below one that they have seen, and the cluster no longer knows which they have.
        long epoch = gateIsCurrent && switched.equals(state.switched())
                ? state.epoch()
                : Math.max(
                        state.now() / 1000,
                        LongStream.of(
                                                state.epoch(),
                                                control.catalogue().lastEpoch(),
                                                newest == null ? 0 : newest.epoch())
                                        .max()
                                        .orElseThrow()
                                + 1);
        control.store().register(clusters, id);
        new GateStore(control.store())
                .recover(
                        control.held(),
                        change,
                        epoch,
                        switched,
                        new GateStore.Definition(stores.oldNames().mapping(), clusters.targetUrl(), clientLease));
        CatalogueEntry entry = control.catalogue().get();
        if (!state.hasGate()) {
            // Operations that the proxies split must go on working, whatever this plan says.
            new GateStore(control.store())
                    .relax(
                            plan.mapping(),
                            entry != null && entry.isOpen()
                                    ? Relaxations.fromFields(entry.gate())
                                    : plan.relaxations());
        }
        control.catalogue().rest(control.held());
        if (newest != null || !switched.isEmpty()) {
            control.mark(SwitchMark.of(control.state()));
        }
        context.totals()
                .note(
                        "The job's state was rebuilt. A key whose receipt is lost, and whose two names differ, will show as a conflict.");
    }

    private Evidence.Names count(Namespace side) {
        return side.clusters().retrying(() -> {
            context.progress().begin("counting the " + (side.isNew() ? "new" : "old") + " names", 0, 0);
            long[] counts = new long[2];
            Orphans.each(side, SlotSet.ALL, context.throttle(), (listed, orphans) -> {
                counts[0] += listed;
                counts[1] += orphans.size();
                context.progress().advance(listed);
            });
            return new Evidence.Names(counts[0], counts[1]);
        });
    }

    /** With no mark left, an absent old name may be a cleanup's work. Without its receipt, its copy is never deleted. */
    private void dropReceiptsOfOrphans(SlotSet slots) {
        KeyStore store = stores.writing(stores.newNames());
        stores.newNames().clusters().retrying(() -> {
            Orphans.each(
                    stores.newNames(),
                    slots,
                    context.throttle(),
                    (listed, orphans) -> store.record(
                            orphans.stream().distinct().collect(Collectors.toMap(pair -> pair, pair -> Receipt.NONE))));
            return true;
        });
    }
}
