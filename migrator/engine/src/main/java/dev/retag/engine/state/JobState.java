package dev.retag.engine.state;

import dev.retag.client.names.Mapping;
import dev.retag.client.names.SlotSet;
import dev.retag.engine.Progress;
import dev.retag.engine.pace.Limits;
import dev.retag.redis.split.Relaxations;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * A job's state and gate at one moment. A job that was never started has the same defaults as one that was aborted.
 *
 * @param mark the switch mark of the first source slot, if it was looked for and found
 * @param now by the clock of the gate's node
 */
public record JobState(
        String job,
        Map<String, String> fields,
        Map<String, String> gate,
        @Nullable SwitchMark mark,
        long now) {
    static final int FORMAT = 2;

    static final String WENT_BACK = "its gate has gone back to before a switch, through an old snapshot or a failover";
    private static final long ALIVE_MS = 3_000;

    /** A job of which only its entry in the catalogue is left. */
    public static JobState forgotten(String job, Map<String, String> lastGate) {
        Change done = new Change()
                .set(StageField.FORMAT, FORMAT)
                .set(StageField.STAGE, Stage.DONE)
                .set(StageField.FORGOTTEN, 1)
                .set(Field.STARTED, SlotSet.ALL)
                .set(Field.CLEANED, SlotSet.ALL);
        return new JobState(job, done.appliedTo(Map.of()), lastGate, null, 0);
    }

    public boolean isForgotten() {
        return has(StageField.FORGOTTEN);
    }

    /** This state, with this switch mark if it is later than the one it has. */
    public JobState witnessedBy(SwitchMark other) {
        return new JobState(job, fields, gate, SwitchMark.later(mark, other), now);
    }

    /** Empty if it is not set. */
    public String text(Field field) {
        return fields.getOrDefault(field.stored(), "");
    }

    public boolean has(Field field) {
        return !text(field).isEmpty();
    }

    String text(StageField field) {
        return fields.getOrDefault(field.stored(), "");
    }

    boolean has(StageField field) {
        return !text(field).isEmpty();
    }

    public long number(Field field, long otherwise) {
        return has(field) ? Long.parseLong(text(field)) : otherwise;
    }

    /** A field that each runner has, by the runner's name. */
    public Map<String, String> byRunner(Field field) {
        String prefix = field.of("");
        Map<String, String> found = new TreeMap<>();
        fields.forEach((name, value) -> {
            if (name.startsWith(prefix)) {
                found.put(name.substring(prefix.length()), value);
            }
        });
        return found;
    }

    /** For a damaged job, what the evidence shows. */
    public Phase phase() {
        Phase stored = storedStage().phase();
        if (damage().isEmpty()) {
            return stored;
        }
        SlotSet shown = mark != null && mark.epoch() > epoch() ? mark.most() : switched();
        return shown.isEmpty() || stored == Phase.DONE ? stored : Phase.SWITCHED;
    }

    public Stage stage() {
        Direction hooks = unfinishedHooks();
        if (!damage().isEmpty()) {
            return Stage.DAMAGED;
        }
        if (hooks == Direction.REWRITE || (hooks == null && isRewriting())) {
            return switched().isEmpty() ? Stage.REWRITING_BACK : Stage.REWRITING;
        }
        return hooks == null ? storedStage() : hooks == Direction.CUTOVER ? Stage.CUTOVER_HOOKS : Stage.ROLLBACK_HOOKS;
    }

    Stage storedStage() {
        return has(StageField.STAGE) ? Stage.parse(text(StageField.STAGE)) : FormatOne.stage(this);
    }

    /** Whether values may hold both kinds of name, so that the writers must stay stopped. */
    public boolean isRewriting() {
        return has(StageField.REWRITING);
    }

    /** Whether the last switch was a rollback. */
    public boolean wasRolledBack() {
        return has(StageField.ROLLED_BACK);
    }

    /** Whether the last run was aborted, which frees the job's rules and its target. */
    public boolean wasAborted() {
        return has(StageField.ABORTED) || FormatOne.wasAborted(this);
    }

    /** Why the state cannot be trusted, as a clause, or empty. */
    public String damage() {
        if (!hasGate()) {
            return isFresh() && mark == null ? "" : "its gate is gone, evicted or deleted";
        }
        if (mark != null && mark.epoch() > epoch()) {
            return WENT_BACK;
        }
        return has(StageField.FORMAT) ? "" : "its state key is gone, evicted or deleted";
    }

    /** The switch whose hook commands were begun and have not finished, so that the writers may still be held. */
    public @Nullable Direction unfinishedHooks() {
        return has(StageField.INTENT)
                ? Direction.valueOf(text(StageField.INTENT).toUpperCase(Locale.ROOT))
                : null;
    }

    /** How long ago the time in this field was; 0 if it is not set. */
    public long ageMs(Field field) {
        return now - number(field, now);
    }

    /** The target slots of the current wave. */
    public SlotSet wave() {
        return SlotSet.parse(text(Field.WAVE));
    }

    public int waveNumber() {
        return (int) number(Field.WAVE_NUMBER, 1);
    }

    public int waves() {
        return Math.max(waveNumber(), (int) number(Field.WAVES, 1));
    }

    /** Such as "wave 2 of 4", for the history. */
    public static String describeWave(int number, int waves) {
        return waves == 1 ? "all keys" : "wave " + number + " of " + waves;
    }

    /** Target slots that may hold copies. */
    public SlotSet started() {
        return SlotSet.parse(text(Field.STARTED));
    }

    /** Target slots whose old names and receipts are gone. */
    public SlotSet cleaned() {
        return SlotSet.parse(text(Field.CLEANED));
    }

    /** Whether nothing of the job exists but, after an abort, its gate. Its rules may then change. */
    public boolean isFresh() {
        return started().isEmpty();
    }

    /** Keys that the current wave's copy has covered, over all runners. */
    public long copied() {
        Map<String, Long> counts = new HashMap<>();
        byRunner(Field.COPIED).forEach((runner, count) -> counts.put(runner, Long.parseLong(count)));
        for (Runner runner : runners()) {
            Progress.Snapshot progress = runner.description().progress();
            if (storedStage().phase() == Phase.COPYING && progress.activity().equals(Phase.COPYING.toString())) {
                counts.merge(runner.name(), progress.done(), Math::max);
            }
        }
        return counts.values().stream().mapToLong(Long::longValue).sum();
    }

    /** Every holder of the lock, dead or alive. */
    public List<Runner> runners() {
        return byRunner(Field.RUNNER).entrySet().stream()
                .map(entry -> Runner.parse(entry.getKey(), entry.getValue()))
                .toList();
    }

    /**
     * The runners that have renewed the lock recently, for status and for sharing a rate. Only {@link JobLock} decides
     * a takeover.
     */
    public List<Runner> liveRunners() {
        return runners().stream()
                .filter(runner -> now - runner.renewedAt() < ALIVE_MS)
                .toList();
    }

    /** The limits that {@code throttle} has set. */
    public @Nullable Limits limits() {
        return has(Field.LIMITS) ? Json.read(text(Field.LIMITS), Limits.class) : null;
    }

    public boolean hasGate() {
        return !gate.isEmpty();
    }

    /** Target slots whose new names are live. */
    public SlotSet switched() {
        return SlotSet.parse(gate.getOrDefault("switched", ""));
    }

    public long epoch() {
        return Long.parseLong(gate.getOrDefault("epoch", "0"));
    }

    /** Whether the gate's replicas are known to have its epoch. */
    public boolean isGateDurable() {
        return Long.toString(epoch()).equals(gate.get("durable"));
    }

    public Relaxations relaxations() {
        return Relaxations.fromFields(gate);
    }

    public long clientLeaseMs() {
        return Long.parseLong(gate.getOrDefault("lease_ms", "30000"));
    }

    /** The target cluster's URL, or empty. */
    public String target() {
        return gate.getOrDefault("target", "");
    }

    public @Nullable Mapping rules() {
        String plan = gate.get("plan");
        return plan == null ? null : Mapping.fromJson(plan);
    }
}
