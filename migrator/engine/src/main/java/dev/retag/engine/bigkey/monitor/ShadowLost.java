package dev.retag.engine.bigkey.monitor;

/** A shadow can no longer be brought up to date. The message says why, as a clause about the live key. */
public final class ShadowLost extends RuntimeException {
    private final boolean lasting;

    private ShadowLost(String reason, boolean lasting) {
        super(reason);
        this.lasting = lasting;
    }

    /** A loss that a new shadow of the same key may avoid. */
    public static ShadowLost because(String reason) {
        return new ShadowLost(reason, false);
    }

    public static ShadowLost forGood(String reason) {
        return new ShadowLost(reason, true);
    }

    public static ShadowLost unexplained() {
        return because("it was deleted, replaced or changed in a way that cannot be followed");
    }

    /** Whether a new shadow would be lost for the same reason. */
    public boolean isLasting() {
        return lasting;
    }
}
