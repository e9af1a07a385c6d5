package dev.retag.engine.state;

import java.util.Locale;

/** Which names the application uses. */
public enum Live {
    OLD,
    NEW;

    public Live other() {
        return this == OLD ? NEW : OLD;
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
