package dev.retag.engine.switchover;

/** The steps of a cutover or a rollback, in order. Each is announced just before it is taken. */
public enum SwitchStep {
    ROLL_CALL,
    REHEARSE,
    /** With hooks only. */
    HOLD_HOOK,
    HOLD,
    DRAIN,
    SETTLE,
    REPLICATE,
    COMMIT,
    MAKE_DURABLE,
    RELEASE,
    /** With hooks only. */
    SWITCH_HOOK,
    /** With hooks only. */
    RELEASE_HOOK
}
