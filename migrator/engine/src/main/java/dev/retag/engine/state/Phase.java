package dev.retag.engine.state;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Locale;
import java.util.Set;

/** Where the current wave stands. */
public enum Phase {
    NEW,
    COPYING,
    COPIED,
    SYNCED,
    SWITCHED,
    DONE;

    /**
     * The transition table. An abort goes back through COPYING to NEW, a finished wave that is not the last goes to NEW,
     * and a rollback of earlier waves goes to SYNCED from wherever the current one stands.
     */
    public boolean leadsTo(Phase next) {
        Set<Phase> allowed = switch (this) {
            case NEW -> Set.of(COPYING, SYNCED);
            case COPYING -> Set.of(COPIED, SYNCED, NEW);
            case COPIED -> Set.of(SYNCED, SWITCHED, COPYING);
            case SYNCED -> Set.of(SWITCHED, COPYING);
            case SWITCHED -> Set.of(SYNCED, NEW, DONE);
            case DONE -> Set.of();
        };
        return next == this || allowed.contains(next);
    }

    public static Phase parse(String name) {
        return valueOf(name.toUpperCase(Locale.ROOT));
    }

    @JsonValue
    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
