package dev.retag.engine.bigkey;

/** Whether anything reads the standby names while retag writes them. */
public enum StandbyUse {
    IDLE,
    /** The application uses them, so none may be absent even for a moment. */
    IN_USE
}
