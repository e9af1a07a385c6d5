package dev.retag.engine.job;

import dev.retag.client.names.SlotSet;
import dev.retag.client.names.Slots;
import dev.retag.engine.check.Preflight;
import dev.retag.engine.redis.feed.RecordedScan;
import dev.retag.engine.state.Change;
import dev.retag.engine.state.Field;
import dev.retag.engine.state.JobState;
import dev.retag.engine.state.Phase;
import dev.retag.engine.state.ReceiptLayout;
import dev.retag.engine.state.Transitions;

/** Chooses and starts a job's waves. A job without waves is one wave of every slot. */
public record Waves(JobControl control, StartChecks checks, GateOpener gate) {
    /** @param untouched whether the wave was started just now, in slots that have no receipts yet */
    public record Begun(JobState state, boolean untouched) {}

    /**
     * Starts the next wave if none is under way, and cuts the current one down if the operator now asks for more waves.
     * The checks come before the lock, so that a refused job has written nothing.
     *
     * @param asked the number of waves in all, or 0 for as many as before
     * @param forCopy keeps the checks' scan, if there is one
     */
    public Begun begin(int asked, RecordedScan forCopy) {
        while (true) {
            JobState state = control.state();
            if (state.phase() == Phase.NEW || state.phase().isOpen()) {
                checks.refuseOverlap();
                checks.refuseIfRemembered();
            }
            if (state.phase() != Phase.NEW) {
                return new Begun(
                        asked > state.waves() && state.phase().isOpen() ? narrow(control.lock(), asked) : state, false);
            }
            int waves = Math.max(state.waveNumber(), asked > 0 ? asked : state.waves());
            Preflight checked = leftover(state).isEmpty() ? checks.beforeWave(state, waves, forCopy) : null;
            // What another runner has copied meanwhile would look like names that are taken.
            if (!isUnmoved(control.state(), state)) {
                continue;
            }
            if (checked != null) {
                checks.refuseIfStopped(checked.findings());
            }
            JobState locked = control.lock();
            if (isUnmoved(locked, state)) {
                return checked == null
                        ? new Begun(
                                control.update(opening(locked, share(locked, leftover(locked), waves), waves)), false)
                        : new Begun(start(locked, waves, checked), true);
            }
        }
    }

    /** Makes the current wave one of this many in all. The copies in its other slots stay for later waves. */
    JobState narrow(JobState state, int waves) {
        if (!state.phase().isOpen() || state.unfinishedHooks() != null) {
            return state;
        }
        SlotSet wave = share(state, state.wave(), waves);
        return control.update(new Change()
                .expecting(state)
                .set(Field.WAVE, wave)
                .set(Field.WAVES, waves)
                .set(
                        Field.KEYS,
                        state.number(Field.KEYS, 0) * wave.size() / state.wave().size())
                .withoutCheckpoints(state));
    }

    private static boolean isUnmoved(JobState now, JobState before) {
        return now.phase() == Phase.NEW && now.started().equals(before.started()) && now.epoch() == before.epoch();
    }

    /** Slots that have copies from a wave that was cut down or rolled back. */
    private static SlotSet leftover(JobState state) {
        return state.started().minus(state.cleaned());
    }

    private static SlotSet share(JobState state, SlotSet candidates, int waves) {
        int left = waves - state.waveNumber() + 1;
        int slots = (Slots.COUNT - state.cleaned().size() + left - 1) / left;
        return SlotSet.of(candidates.stream().limit(slots).toArray());
    }

    private JobState start(JobState state, int waves, Preflight checked) {
        Change change = opening(state, checked.wave(), waves).set(Field.KEYS, checked.waveKeys());
        if (!state.isFresh()) {
            return control.update(change);
        }
        gate.open(state, change, ReceiptLayout.forKeys(checked.keysBySlot()));
        checks.refuseOverlap();
        return control.state();
    }

    private Change opening(JobState state, SlotSet wave, int waves) {
        boolean last = state.cleaned().union(wave).equals(SlotSet.ALL);
        int total = last ? state.waveNumber() : Math.max(waves, state.waveNumber() + 1);
        return Transitions.next(state, Transitions.Event.START_WAVE)
                .set(Field.WAVE, wave)
                .set(Field.WAVES, total)
                .set(Field.STARTED, state.started().union(wave))
                .withoutCheckpoints(state)
                .logging(control.entry("start", JobState.describeWave(state.waveNumber(), total)));
    }
}
