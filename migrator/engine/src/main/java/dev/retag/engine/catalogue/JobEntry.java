package dev.retag.engine.catalogue;

import dev.retag.client.names.Mapping;
import dev.retag.client.names.SlotSet;
import dev.retag.client.protocol.Catalogue;
import dev.retag.client.protocol.CatalogueEntry;
import dev.retag.client.protocol.CatalogueEntry.Status;
import dev.retag.engine.redis.cluster.ClusterPair;
import dev.retag.engine.state.Change;
import dev.retag.engine.state.Field;
import dev.retag.engine.state.GateStore;
import dev.retag.engine.state.JobLock;
import dev.retag.engine.state.JobState;
import dev.retag.engine.state.JobStore;
import dev.retag.engine.state.Phase;
import dev.retag.engine.state.SwitchMark;
import dev.retag.engine.state.Transitions;
import dev.retag.redis.split.Relaxations;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** One job's entry in the catalogue: a second witness of its gate, and all that is left of the job once it is forgotten. */
public final class JobEntry {
    private final JobStore store;
    private final CatalogueStore copies;
    private volatile Catalogue known;

    public JobEntry(JobStore store) {
        this(store, new CatalogueStore(store.cluster()).glance());
    }

    /** @param known the catalogue, read just now */
    public JobEntry(JobStore store, Catalogue known) {
        this.store = store;
        this.copies = new CatalogueStore(store.cluster());
        this.known = known;
    }

    /** The catalogue as it was last read. */
    public Catalogue catalogue() {
        return known;
    }

    /** Reads every copy, and mends those that are behind. */
    public void refresh() {
        known = copies.update(UnaryOperator.identity());
    }

    public @Nullable CatalogueEntry get() {
        return known.entry(store.job());
    }

    /** The job's state with what the entry adds: that the job is forgotten, or that its gate is lost or has gone back. */
    public JobState read(Supplier<JobState> stored) {
        JobState state = judged(stored);
        if (state.damage().isEmpty()) {
            return state;
        }
        // Another command may have forgotten the job since the entry was read.
        known = copies.glance();
        return judged(stored);
    }

    private JobState judged(Supplier<JobState> stored) {
        CatalogueEntry entry = get();
        if (entry != null && entry.status() == Status.FORGOTTEN) {
            return JobState.forgotten(store.job(), entry.gate());
        }
        JobState state = stored.get();
        SwitchMark mark = mark();
        return mark != null && (state.hasGate() || !mark.most().isEmpty()) ? state.witnessedBy(mark) : state;
    }

    /** The entry as a switch mark, if it can tell of a switch. */
    public @Nullable SwitchMark mark() {
        CatalogueEntry entry = get();
        if (entry == null
                || !entry.isOpen()
                || (entry.epoch() <= 1 && entry.next().isEmpty())) {
            return null;
        }
        return SwitchMark.of(entry.epoch(), entry.switched(), entry.next(), entry.target());
    }

    /** The highest epoch that a job of this name has had. A new gate starts above it, or proxies would distrust it. */
    public long lastEpoch() {
        CatalogueEntry entry = get();
        return entry == null ? 0 : entry.epoch();
    }

    /** Whether the entry says that the job is at rest with this gate. */
    public boolean isAtRest(JobState state) {
        CatalogueEntry entry = get();
        return entry != null && entry.at(0).equals(resting(state));
    }

    /** Whether a switch is marked as under way. */
    public boolean isMarked() {
        CatalogueEntry entry = get();
        return entry != null && entry.status() == Status.SWITCHING;
    }

    /** Ends any attempt to switch, and then lets proxies go by the entry whenever they cannot reach the gate. */
    public void rest(JobLock lock) {
        lock.update(new Change().remove(Field.ATTEMPT));
        JobState state = durableState();
        if (state.hasGate()) {
            write(lock, catalogue -> resting(state));
        }
    }

    /** Marks every primary: from now on only the gate tells which names are live. */
    public void markSwitch(JobLock lock, SlotSet next) {
        JobState state = durableState();
        write(lock, catalogue -> entry(Status.SWITCHING, next, state.gate()));
    }

    private JobState durableState() {
        JobState state = store.read();
        if (!state.hasGate() || state.isGateDurable()) {
            return state;
        }
        new GateStore(store).makeDurable();
        return store.read();
    }

    /** Notes that a proxy serves this job, for one of release 0.2.0, which does not say so itself. */
    public void noteProxy() {
        if (!known.isProxied()) {
            known = copies.update(Catalogue::proxied);
        }
    }

    /**
     * Keeps a finished job's rules for good, if a proxy has ever run on this cluster. Otherwise it leaves nothing.
     *
     * @return whether the rules stay
     */
    public boolean forget(JobLock lock, JobState state) {
        if (state.switched().isEmpty()) {
            remove(lock);
            return false;
        }
        if (erased()) {
            return false;
        }
        Map<String, String> gate = new HashMap<>(state.gate());
        if (state.has(Field.PROXIED_NAMES) && !state.has(Field.REWRITTEN)) {
            gate.put(CatalogueEntry.STORED_NAMES, "1");
        }
        write(
                lock,
                catalogue -> new CatalogueEntry(
                        store.job(), 0, Status.FORGOTTEN, new Chain(catalogue).nextPosition(), SlotSet.ALL, gate));
        awaitReplicas();
        return true;
    }

    /** Changes what a forgotten job's plan relaxes. */
    public void relax(JobLock lock, Relaxations relaxations) {
        CatalogueEntry entry = Objects.requireNonNull(get());
        Map<String, String> gate = new HashMap<>(entry.gate());
        gate.putAll(relaxations.toFields());
        write(
                lock,
                catalogue -> new CatalogueEntry(entry.job(), 0, entry.status(), entry.position(), entry.next(), gate));
    }

    private boolean erased() {
        boolean erased = !known.isProxied() && copies.erase(store.job());
        refresh();
        return erased;
    }

    /** Takes the job's rules out of the catalogue. */
    public void remove(JobLock lock) {
        if (get() != null && !erased()) {
            write(lock, catalogue -> entry(Status.REMOVED, SlotSet.NONE, Map.of("epoch", Long.toString(lastEpoch()))));
            awaitReplicas();
        }
    }

    /** Enters a job that an earlier release has forgotten. With no gate, it has no lock to take. */
    void enterForgotten(Mapping rules, String target, Relaxations relaxations) {
        Map<String, String> gate = new HashMap<>(relaxations.toFields());
        gate.putAll(Map.of(
                "version",
                "1",
                "epoch",
                Long.toString(lastEpoch() + 1),
                "switched",
                SlotSet.ALL.toString(),
                "plan",
                rules.toJson(),
                "target",
                target,
                CatalogueEntry.STORED_NAMES,
                "1"));
        write(
                () -> {},
                catalogue -> new CatalogueEntry(
                        store.job(), 0, Status.FORGOTTEN, new Chain(catalogue).positionFor(rules), SlotSet.ALL, gate));
    }

    private void awaitReplicas() {
        new ClusterPair(store.cluster(), store.cluster()).awaitReplicas();
    }

    private CatalogueEntry resting(JobState state) {
        Map<String, String> gate = new HashMap<>(state.gate());
        if (state.phase() == Phase.DONE) {
            gate.put(CatalogueEntry.DONE, "1");
        }
        return entry(Status.RESTING, state.switched(), gate);
    }

    private CatalogueEntry entry(Status status, SlotSet next, Map<String, String> gate) {
        return new CatalogueEntry(store.job(), 0, status, 0, next, gate);
    }

    private void write(JobLock lock, Function<Catalogue, CatalogueEntry> wanted) {
        write(lock::renew, wanted);
    }

    /**
     * The revision is at least the time, so it also beats one that every copy has lost. It is chosen before the lock is
     * confirmed, so whatever a frozen runner writes late loses to its successor's entry.
     */
    private void write(Runnable confirmLock, Function<Catalogue, CatalogueEntry> wanted) {
        long now = store.cluster().timeAt(store.slot());
        confirmLock.run();
        known = copies.update(catalogue -> {
            CatalogueEntry entry = wanted.apply(catalogue);
            CatalogueEntry before = catalogue.entry(store.job());
            if (before != null && before.epoch() > entry.epoch()) {
                throw Transitions.wentBack(store.job());
            }
            return before == null
                    ? catalogue.with(entry.at(now))
                    : before.at(0).equals(entry)
                            ? catalogue
                            : catalogue.with(entry.at(Math.max(now, before.revision() + 1)));
        });
    }
}
