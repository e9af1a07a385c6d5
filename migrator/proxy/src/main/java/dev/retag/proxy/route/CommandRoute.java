package dev.retag.proxy.route;

import dev.retag.proxy.resp.Reply;

/** How one operation reaches the cluster under one naming. */
public sealed interface CommandRoute {
    Placement keys();

    /**
     * Whole, to one node.
     *
     * @param buildsNames whether it may use old names that it does not declare, so that every hold must stop it
     */
    record Single(Placement keys, boolean buildsNames) implements CommandRoute {}

    /** An MGET or DEL, slot by slot. */
    record Scatter(Placement keys) implements CommandRoute {}

    /** Atomically in the place of its main key, with the independent keys of other places following. */
    record Split(Placement keys) implements CommandRoute {}

    /** Not at all. */
    record Refuse(Placement keys, Reply error) implements CommandRoute {}
}
