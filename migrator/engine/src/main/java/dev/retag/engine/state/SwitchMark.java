package dev.retag.engine.state;

import dev.retag.client.names.SlotSet;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * What the gate said at some epoch, kept beside the old names.
 *
 * @param switched the target slots whose new names were live
 * @param next the same, unless a switch to these slots was about to be tried and may have been committed
 * @param target the target cluster's URL, or empty
 * @param deleted whether a cleanup has deleted old names of this slot at this epoch
 * @param work the fields of the job's state that tell of hooks and rewritten values, as they are once {@code next} is
 *     live; null in a mark of release 0.2.0
 */
public record SwitchMark(
        int version,
        long epoch,
        String switched,
        String next,
        String target,
        boolean deleted,
        @Nullable Map<String, String> work) {
    static final int VERSION = 1;

    public static SwitchMark of(JobState state) {
        return before(state, state.switched(), new Change());
    }

    /** What the catalogue says, which knows nothing of deletes or values. */
    public static SwitchMark of(long epoch, SlotSet switched, SlotSet next, String target) {
        return new SwitchMark(VERSION, epoch, switched.toString(), next.toString(), target, false, null);
    }

    /** The one of the later epoch; the first if they have the same. */
    public static @Nullable SwitchMark later(@Nullable SwitchMark one, @Nullable SwitchMark other) {
        return (one == null || (other != null && other.epoch > one.epoch)) ? other : one;
    }

    /** @param commit the change that the switch will make to the state */
    public static SwitchMark before(JobState state, SlotSet next, Change commit) {
        Map<String, String> work = new TreeMap<>(commit.appliedTo(state.fields()));
        work.keySet().retainAll(Transitions.REMEMBERED_IN_MARKS);
        boolean deleted = state.storedStage() == Stage.CLEANING || state.storedStage() == Stage.DONE;
        return new SwitchMark(
                VERSION, state.epoch(), state.switched().toString(), next.toString(), state.target(), deleted, work);
    }

    /** The mark that a cleanup's deletes leave. */
    public SwitchMark withDeletes() {
        return new SwitchMark(version, epoch, switched, next, target, true, work);
    }

    /** The slots that may be switched. */
    public SlotSet most() {
        return SlotSet.parse(switched).union(SlotSet.parse(next));
    }

    /** The slots that are switched for certain. */
    public SlotSet least() {
        return SlotSet.parse(switched).intersect(SlotSet.parse(next));
    }
}
