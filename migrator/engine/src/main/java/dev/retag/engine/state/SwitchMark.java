package dev.retag.engine.state;

import dev.retag.client.names.SlotSet;

/**
 * What the gate said at some epoch, kept beside the old names.
 *
 * @param switched the target slots whose new names were live
 * @param next the same, unless a switch to these slots was about to be tried and may have been committed
 * @param target the target cluster's URL, or empty
 * @param deleted whether a cleanup has deleted old names of this slot at this epoch
 */
public record SwitchMark(int version, long epoch, String switched, String next, String target, boolean deleted) {
    static final int VERSION = 1;

    public static SwitchMark of(JobState state) {
        return before(state, state.switched());
    }

    public static SwitchMark before(JobState state, SlotSet next) {
        return new SwitchMark(
                VERSION, state.epoch(), state.switched().toString(), next.toString(), state.target(), false);
    }

    /** The mark that a cleanup's deletes leave. */
    public SwitchMark withDeletes() {
        return new SwitchMark(version, epoch, switched, next, target, true);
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
