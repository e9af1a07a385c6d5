package dev.retag.engine.state;

import java.util.Locale;

/** The fields of a job's state hash that make up its {@link Stage}. Only {@link Transitions} writes them. */
enum StageField {
    FORMAT,
    /** The stage that the job is in, or returns to once its hooks and its rewrite have finished. */
    STAGE,
    /** The direction whose hook commands have begun and not finished. */
    INTENT,
    /** Values may hold both kinds of name, so the writers must stay stopped. */
    REWRITING,
    /** The last switch was a rollback. It outlasts an unfinished abort and a new copy. */
    ROLLED_BACK,
    /** The last run was aborted, and the gate has not been opened again. */
    ABORTED,
    /** Never stored: the state was made up from the catalogue. */
    FORGOTTEN,
    /** Format 1 only. */
    PHASE,
    /** Format 1 only. */
    ABORTING;

    String stored() {
        return name().toLowerCase(Locale.ROOT);
    }
}
