package dev.retag.it.simulation;

/** A broken promise. It is an Error, so that it passes through the coordinator's handlers. */
final class Violation extends AssertionError {
    enum Kind {
        LOST_WRITE,
        ENDLESS_HOLD
    }

    final Kind kind;

    Violation(Kind kind, String what) {
        super(kind + ": " + what);
        this.kind = kind;
    }
}
