package dev.retag.engine.bigkey.monitor;

/** A shadow can no longer be brought up to date. The message says why, as a clause about the live key. */
public final class ShadowLost extends RuntimeException {
    private final boolean lasting;

    private ShadowLost(String reason, boolean lasting) {
        super(reason);
        this.lasting = lasting;
    }

    /** For something that may not happen to the next shadow. */
    public static ShadowLost because(String reason) {
        return new ShadowLost(reason, false);
    }

    public static ShadowLost forGood(String reason) {
        return new ShadowLost(reason, true);
    }

    public static ShadowLost unexplained() {
        return because("it was deleted, replaced or changed in a way that cannot be followed");
    }

    /** Whether a new shadow would meet the same end. */
    public boolean isLasting() {
        return lasting;
    }
}
