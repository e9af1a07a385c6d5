package dev.retag.engine.job;

import dev.retag.client.names.SlotSet;
import dev.retag.engine.Exit;
import dev.retag.engine.FakeClock;
import dev.retag.engine.RetagException;
import dev.retag.engine.keyspace.Look;
import dev.retag.engine.keyspace.NamePair;
import dev.retag.engine.pace.Pacer;
import dev.retag.engine.reconcile.Delete;
import dev.retag.engine.reconcile.MemoryKeyStore;
import dev.retag.engine.reconcile.Mirror;
import dev.retag.engine.reconcile.Outcome;
import dev.retag.engine.reconcile.Policy;
import dev.retag.engine.reconcile.Settler;
import dev.retag.engine.state.Change;
import dev.retag.engine.state.Field;
import dev.retag.engine.state.JobState;
import dev.retag.engine.state.Phase;
import dev.retag.engine.state.Receipt;
import dev.retag.engine.state.Stage;
import dev.retag.engine.state.SwitchMark;
import dev.retag.engine.state.Transitions;
import dev.retag.engine.state.Transitions.Event;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.stream.Stream;

/**
 * One seeded history of commands and faults, over the real transition table, damage check, recovery and policies.
 *
 * <p>Simplified away: the commands are models, and so are the servers and what retag asks them; there is one wave and one
 * runner; the source never fails; the application only overwrites.
 */
final class LastCopySimulation {
    /** A rule of the protocol. A history can be run without one. */
    enum Rule {
        THE_GATE_IS_CHECKED_AGAINST_THE_MARKS,
        EVERY_LISTED_REPLICA_HAS_THE_COPIES,
        THE_MAJORITY_SEES_THE_TARGET_SERVE,
        A_SNAPSHOT_HOLDS_THE_COPIES,
        A_REPLICA_IS_NO_DISK,
        A_ROLLBACK_IS_REMEMBERED
    }

    static final class Violation extends RuntimeException {
        Violation(String what) {
            super(what);
        }
    }

    private enum Target {
        REPLICATED,
        REPLICA_CUT_OFF,
        DEPOSED,
        SNAPSHOTS_ONLY,
        /** It restarts from its snapshot before any failover, and its replica copies that. */
        QUICK_TO_RESTART
    }

    private record Job(Map<String, String> fields, long epoch, SlotSet switched) {}

    private static final List<NamePair> KEYS =
            Stream.of("a", "b", "c").map(MemoryKeyStore::pair).toList();

    private static final int MOVES = 40;

    final Set<String> reached = new HashSet<>();
    private final SplittableRandom random;
    private final Set<Rule> rules;
    private final MemoryKeyStore forward = new MemoryKeyStore();
    private final MemoryKeyStore back = forward.reversed();
    private final List<Job> pastJobs = new ArrayList<>();
    private final List<String> story = new ArrayList<>();
    private Job job = new Job(Map.of("format", "1"), 1, SlotSet.NONE);
    private SwitchMark mark;
    private Target target;
    private Map<NamePair, String> safeCopies = Map.of();
    private Map<NamePair, Receipt> safeReceipts = Map.of();
    private boolean rolledBack;

    LastCopySimulation(long seed, Set<Rule> rules) {
        this.random = new SplittableRandom(seed);
        this.rules = rules;
        this.target = List.of(Target.SNAPSHOTS_ONLY, Target.QUICK_TO_RESTART, Target.REPLICATED, Target.REPLICATED)
                .get(random.nextInt(4));
        KEYS.forEach(key -> forward.live.put(key, "a"));
    }

    void run() {
        List<Map.Entry<String, Runnable>> moves = List.of(
                Map.entry("migrate", this::migrate),
                Map.entry("run", this::copy),
                Map.entry("cutover", this::cutOver),
                Map.entry("cleanup", this::cleanUp),
                Map.entry("rollback", this::rollBack),
                Map.entry("abort", this::abort),
                Map.entry("recover", this::recover),
                Map.entry("write", this::write),
                Map.entry(
                        "gate goes back",
                        () -> job = pastJobs.isEmpty() ? job : pastJobs.get(random.nextInt(pastJobs.size()))),
                Map.entry("replica is cut off", () -> weaken(Target.REPLICA_CUT_OFF)),
                Map.entry("target is deposed", () -> weaken(Target.DEPOSED)),
                Map.entry("snapshot", () -> makeSafeIf(restartsFromSnapshot())),
                Map.entry("target crashes", this::crash));
        for (int turn = 0; turn < MOVES; turn++) {
            Map.Entry<String, Runnable> move = moves.get(random.nextInt(moves.size()));
            story.add(move.getKey());
            try {
                move.getValue().run();
                reached.add(move.getKey());
            } catch (RetagException e) {
                story.add("(ends with " + e.exit() + ")");
            }
            if (KEYS.stream().anyMatch(key -> !forward.live.containsKey(key) && !forward.standby.containsKey(key))) {
                throw new Violation("a key exists under neither name after " + story);
            }
        }
    }

    private JobState state() {
        Map<String, String> gate = Map.of(
                "epoch", Long.toString(job.epoch()), "switched", job.switched().toString());
        return new JobState(
                "j", job.fields(), gate, rules.contains(Rule.THE_GATE_IS_CHECKED_AGAINST_THE_MARKS) ? mark : null, 0);
    }

    private void store(Change change, long epoch, SlotSet switched) {
        Map<String, String> fields = change.appliedTo(job.fields());
        if (!rules.contains(Rule.A_ROLLBACK_IS_REMEMBERED)) {
            fields.remove("rolled_back");
            fields.replace("stage", "rolled-back", "synced");
        }
        pastJobs.add(job);
        job = new Job(fields, epoch, switched);
    }

    private void advance(Event event) {
        store(
                Transitions.next(state(), event)
                        .set(Field.STARTED, event == Event.FINISH_ABORT ? SlotSet.NONE : SlotSet.ALL),
                job.epoch(),
                job.switched());
    }

    private void migrate() {
        Transitions.require(state(), Event.MIGRATE);
        if (job.switched().isEmpty()) {
            copy();
            Transitions.require(state(), Event.MIGRATE);
            if (rolledBack) {
                throw new Violation("migrate undoes a rollback after " + story);
            }
            cutOver();
        }
        cleanUp();
    }

    private void copy() {
        Transitions.refuseIfDamaged(state());
        if (state().stage() == Stage.NEW) {
            advance(Event.START_WAVE);
        }
        if (state().phase() == Phase.COPYING) {
            advance(Event.CONTINUE_COPY);
            settle(forward, mirror());
            advance(Event.FINISH_COPY);
        }
        if (state().phase() == Phase.COPIED) {
            advance(Event.VERIFY);
        }
    }

    private void cutOver() {
        Change change = Transitions.next(state(), Event.CUT_OVER);
        settle(forward, mirror());
        confirmSafe();
        commit(change, SlotSet.ALL);
        rolledBack = false;
    }

    private void rollBack() {
        if (job.switched().isEmpty()) {
            throw RetagException.refused("nothing is switched");
        }
        if (state().stage() == Stage.DONE) {
            advance(Event.REOPEN);
        }
        Change change = Transitions.next(state(), Event.ROLL_BACK);
        settle(back, mirror());
        commit(change, SlotSet.NONE);
        rolledBack = true;
    }

    private void commit(Change change, SlotSet switched) {
        store(change, job.epoch() + 1, switched);
        mark = SwitchMark.of(state());
    }

    private void cleanUp() {
        Transitions.require(state(), Event.BEGIN_CLEANUP);
        confirmSafe();
        settle(back, new Delete(Delete.Names.OLD, SlotSet.NONE).onlyLooking());
        advance(Event.BEGIN_CLEANUP);
        settle(back, new Delete(Delete.Names.OLD, SlotSet.NONE));
        forward.receipts.clear();
        advance(Event.FINISH_JOB);
    }

    private void abort() {
        Transitions.require(state(), Event.BEGIN_ABORT);
        settle(forward, new Delete(Delete.Names.COPIES, SlotSet.NONE).onlyLooking());
        advance(Event.BEGIN_ABORT);
        settle(forward, new Delete(Delete.Names.COPIES, SlotSet.NONE));
        advance(Event.FINISH_ABORT);
        rolledBack = false;
    }

    private void recover() {
        if (state().stage() != Stage.DAMAGED) {
            throw RetagException.refused("nothing to recover");
        }
        SlotSet switched = new Evidence(null, mark, names(forward), names(back)).switched(null);
        store(Transitions.rebuilt(state(), switched, !forward.standby.isEmpty(), true), mark.epoch() + 1, switched);
        mark = SwitchMark.of(state());
        rolledBack &= !forward.standby.isEmpty();
    }

    private static Evidence.Names names(MemoryKeyStore side) {
        return new Evidence.Names(
                side.live.size(),
                side.live.keySet().stream()
                        .filter(key -> !side.standby.containsKey(key))
                        .count());
    }

    private Mirror mirror() {
        return new Mirror(
                pair -> {}, state().has(Field.CLEANING) ? Set.of(Mirror.Option.AFTER_CLEANUP) : Set.of(), Look.BOTH);
    }

    /** The command can be killed before any key. */
    private void settle(MemoryKeyStore store, Policy policy) {
        for (NamePair key : KEYS) {
            if (random.nextInt(20) == 0) {
                throw RetagException.unfinished("killed");
            }
            new Settler(store, new FakeClock(), null).settle(List.of(key), policy, Pacer.NONE, outcome -> {
                if (outcome.result() == Outcome.Result.CONFLICT) {
                    throw new RetagException(Exit.DIFFERENCES, "conflict", null, null);
                }
            });
        }
    }

    private void confirmSafe() {
        makeSafeIf(target == Target.REPLICATED);
        boolean waits = switch (target) {
            case REPLICATED -> false;
            case REPLICA_CUT_OFF -> rules.contains(Rule.EVERY_LISTED_REPLICA_HAS_THE_COPIES);
            case DEPOSED -> rules.contains(Rule.THE_MAJORITY_SEES_THE_TARGET_SERVE);
            case QUICK_TO_RESTART -> rules.contains(Rule.A_REPLICA_IS_NO_DISK) && !safeCopies.equals(forward.standby);
            case SNAPSHOTS_ONLY ->
                rules.contains(Rule.A_SNAPSHOT_HOLDS_THE_COPIES) && !safeCopies.equals(forward.standby);
        };
        if (waits) {
            throw RetagException.unfinished("the copies are not safe");
        }
    }

    private void write() {
        MemoryKeyStore live = mark == null || mark.most().isEmpty() ? forward : back;
        live.live.replace(KEYS.get(random.nextInt(KEYS.size())), Integer.toString(random.nextInt(10)));
    }

    private void weaken(Target weaker) {
        target = target == Target.REPLICATED ? weaker : target;
    }

    private void makeSafeIf(boolean now) {
        if (now) {
            safeCopies = Map.copyOf(forward.standby);
            safeReceipts = Map.copyOf(forward.receipts);
        }
    }

    private void crash() {
        forward.standby.clear();
        forward.standby.putAll(safeCopies);
        forward.receipts.clear();
        forward.receipts.putAll(safeReceipts);
        target = restartsFromSnapshot() ? target : Target.REPLICATED;
    }

    private boolean restartsFromSnapshot() {
        return target == Target.SNAPSHOTS_ONLY || target == Target.QUICK_TO_RESTART;
    }
}
