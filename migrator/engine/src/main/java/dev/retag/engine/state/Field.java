package dev.retag.engine.state;

import java.util.Locale;

/** The fields of a job's state hash. The last five exist once for each runner. */
public enum Field {
    FORMAT,
    ID,
    PHASE,
    WAVE,
    WAVE_NUMBER,
    WAVES,
    STARTED,
    CLEANED,
    KEYS,
    CLEANING,
    CONFLICTS,
    GATE_HOME,
    ATTEMPT,
    INTENT,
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
    TEMPORARY,
    ASIDE;

    private final String stored = name().toLowerCase(Locale.ROOT);

    String stored() {
        return stored;
    }

    String of(String runner) {
        return stored + ":" + runner;
    }
}
