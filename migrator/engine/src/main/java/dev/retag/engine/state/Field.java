package dev.retag.engine.state;

import java.util.List;
import java.util.Locale;

/** The fields of a job's state hash, apart from its {@link Stage}. The last five exist once for each runner. */
public enum Field {
    ID,
    WAVE,
    WAVE_NUMBER,
    WAVES,
    STARTED,
    CLEANED,
    KEYS,
    /** retag may have deleted old names, so a missing one is not the application's delete. */
    CLEANING,
    /** When the standby names were first complete, by the clock of the gate's node. */
    COPIED_AT,
    /** When the live names last changed, by the same clock. */
    SWITCHED_AT,

    /** Values hold new names, or are about to. */
    REWRITTEN,
    /** A rewrite has covered every key of the source cluster, so later searches must too. */
    REWRITTEN_EVERYWHERE,
    CONFLICTS,
    GATE_HOME,
    ATTEMPT,

    INSPECTED,
    NARROWED,
    PAUSED,
    LIMITS,
    REQUEST,
    REQUEST_ID,
    REQUEST_UNTIL,
    ANSWER,
    ANSWER_ID,
    RUNNER,
    CHECKPOINT,
    COPIED,
    PROXIED_NAMES,
    TEMPORARY,
    ASIDE;

    /** What an abort removes, leaving a job that can start afresh. */
    static final List<Field> OF_ONE_RUN = List.of(
            WAVE,
            WAVES,
            WAVE_NUMBER,
            STARTED,
            KEYS,
            CLEANING,
            COPIED_AT,
            SWITCHED_AT,
            REWRITTEN,
            REWRITTEN_EVERYWHERE,
            INSPECTED,
            NARROWED,
            PROXIED_NAMES,
            PAUSED,
            LIMITS);

    private final String stored = name().toLowerCase(Locale.ROOT);

    String stored() {
        return stored;
    }

    String of(String runner) {
        return stored + ":" + runner;
    }
}
