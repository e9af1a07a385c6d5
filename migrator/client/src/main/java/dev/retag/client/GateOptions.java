package dev.retag.client;

import java.time.Duration;
import java.util.Objects;

/** How a client joins a gate. Immutable; start from {@link #defaults()}. */
public final class GateOptions {
    private static final Duration LONGEST_WAIT = Duration.ofDays(365);

    final String name;
    final Duration maxWait;
    final boolean followsTarget;

    private GateOptions(String name, Duration maxWait, boolean followsTarget) {
        this.name = name;
        this.maxWait = maxWait;
        this.followsTarget = followsTarget;
    }

    /** Named after {@code $HOSTNAME}, waiting 30 s at most, and on one cluster. */
    public static GateOptions defaults() {
        return new GateOptions(
                Objects.requireNonNullElse(System.getenv("HOSTNAME"), "java"), Duration.ofSeconds(30), false);
    }

    /** What retag calls this client when it does not drain. The process id and a random part are added. */
    public GateOptions name(String name) {
        return new GateOptions(name, maxWait, followsTarget);
    }

    /** How long joining, entering, settling a doubt and closing may each wait before they give up. */
    public GateOptions maxWait(Duration maxWait) {
        if (maxWait.isNegative() || maxWait.isZero() || maxWait.compareTo(LONGEST_WAIT) > 0) {
            throw new IllegalArgumentException("maxWait is " + maxWait + ". Give more than zero and at most a year.");
        }
        return new GateOptions(name, maxWait, followsTarget);
    }

    /**
     * Declares that the application sends each command to the cluster that {@link Route#target(int)} names. A client
     * that has not declared it blocks every cutover to another cluster, rather than write to the wrong one.
     */
    public GateOptions followTarget() {
        return new GateOptions(name, maxWait, true);
    }
}
