package dev.retag.engine.job;

import dev.retag.client.names.SlotSet;
import dev.retag.engine.RetagException;
import dev.retag.engine.state.Live;
import dev.retag.engine.state.SwitchMark;
import org.jspecify.annotations.Nullable;

/**
 * What a cluster shows of which names are live, for a job whose state cannot be trusted.
 *
 * @param gate the gate's switched slots, unless it is gone or has gone back in time
 * @param mark the newest switch mark, unless the gate is newer
 */
public record Evidence(@Nullable SlotSet gate, @Nullable SwitchMark mark, Names older, Names newer) {
    /** @param alone those that do not exist under their other name */
    public record Names(long all, long alone) {
        /** Whether making the other names live would leave the application without most of these keys. */
        boolean outweighTheOthers() {
            return 2 * alone > all;
        }
    }

    /**
     * The slots whose new names are live.
     *
     * @param word the operator's word, if given
     */
    public SlotSet switched(@Nullable Live word) {
        SlotSet least;
        SlotSet most;
        String basis;
        if (gate != null) {
            // A release that wrote no marks may have cleaned up under a gate that has since gone back.
            boolean unmarked = gate.isEmpty() && mark == null && newer.alone() > 0 && !older.outweighTheOthers();
            least = gate;
            most = unmarked && word == Live.NEW ? SlotSet.ALL : gate;
            basis = "the gate";
        } else if (mark != null) {
            least = mark.least();
            most = mark.most();
            basis = "the mark that the last switch left beside the old names";
        } else {
            least = newer.outweighTheOthers() && !older.outweighTheOthers() && word != null
                    ? SlotSet.ALL
                    : SlotSet.NONE;
            most = newer.all() == 0 || (older.outweighTheOthers() && !newer.outweighTheOthers())
                    ? SlotSet.NONE
                    : SlotSet.ALL;
            least = older.all() == 0 ? most : least;
            basis = "which names exist (" + older.all() + " old, " + newer.all() + " new)";
        }
        if (least.equals(most)) {
            if (word == (most.isEmpty() ? Live.NEW : Live.OLD)) {
                throw RetagException.refused("The " + word.other() + " names are live, by " + basis
                        + ", so nothing was changed. Recover without --live"
                        + (gate == null && mark == null ? ", or with the other word" : "")
                        + ", then " + (word == Live.NEW ? "cut over" : "roll back") + " if you want the others.");
            }
            return most;
        }
        if (word == null) {
            throw RetagException.refused("The cluster does not show which names are live: there are " + older.all()
                    + " old names and " + newer.all() + " new ones. Find out which the application uses, and run retag"
                    + " recover with --live old or --live new.");
        }
        return word == Live.NEW ? most : least;
    }
}
