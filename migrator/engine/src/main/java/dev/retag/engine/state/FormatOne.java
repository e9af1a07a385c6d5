package dev.retag.engine.state;

import java.util.List;
import java.util.Set;
import java.util.function.Supplier;

/** Reads the state of releases 0.1.0 and 0.2.0, which stored a phase and flags. The job's next transition replaces them. */
final class FormatOne {
    private FormatOne() {}

    /** Also right for a job that has no state yet. */
    static Stage stage(JobState state) {
        return switch (state.text(StageField.PHASE)) {
            case "copying" -> state.has(StageField.ABORTING) ? Stage.ABORTING : Stage.COPYING;
            case "copied" -> Stage.COPIED;
            case "synced" -> state.wasRolledBack() ? Stage.ROLLED_BACK : Stage.SYNCED;
            case "switched" -> state.has(Field.CLEANING) ? Stage.CLEANING : Stage.SWITCHED;
            case "done" -> Stage.DONE;
            default -> state.isFresh() ? Stage.NEW : Stage.BETWEEN_WAVES;
        };
    }

    /** A gate that {@code init} had opened had no phase. */
    static boolean wasAborted(JobState state) {
        return state.has(StageField.PHASE) && stage(state) == Stage.NEW;
    }

    /** Release 0.1.0 noted a rollback only in the history. This adds the flag to the fields that were read. */
    static void addRollbackFlag(JobState state, Supplier<List<HistoryEntry>> history) {
        if (state.text(StageField.PHASE).equals("synced") && state.epoch() > 2 && !state.has(Field.SWITCHED_AT)) {
            history.get().stream()
                    .map(HistoryEntry::what)
                    .filter(Set.of("start", "cutover", "rollback")::contains)
                    .reduce((earlier, later) -> later)
                    .filter("rollback"::equals)
                    .ifPresent(rollback -> state.fields().put(StageField.ROLLED_BACK.stored(), "1"));
        }
    }
}
