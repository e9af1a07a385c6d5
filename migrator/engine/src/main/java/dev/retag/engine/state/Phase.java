package dev.retag.engine.state;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Locale;

/** Where the current wave stands, as it is reported. {@link Stage} tells more. */
public enum Phase {
    NEW,
    COPYING,
    COPIED,
    SYNCED,
    SWITCHED,
    DONE;

    /** Whether the wave has been started and not yet switched. */
    public boolean isOpen() {
        return this == COPYING || this == COPIED || this == SYNCED;
    }

    @JsonValue
    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
