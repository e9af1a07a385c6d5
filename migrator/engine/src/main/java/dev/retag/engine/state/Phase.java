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

    /** The transition table. NEW is reached by an abort, or by finishing a wave that is not the last. */
    public boolean leadsTo(Phase next) {
        Set<Phase> allowed = switch (this) {
            case NEW -> Set.of(COPYING, SYNCED);
            case COPYING -> Set.of(COPIED, NEW);
            case COPIED -> Set.of(SYNCED, NEW);
            case SYNCED -> Set.of(SWITCHED, COPIED, NEW);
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
