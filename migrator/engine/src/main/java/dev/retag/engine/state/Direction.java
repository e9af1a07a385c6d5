package dev.retag.engine.state;

import java.util.Locale;

/** Which way the application switches. */
public enum Direction {
    CUTOVER,
    ROLLBACK,
    /** To the new names, which are live already. */
    REWRITE;

    public Live liveAfter() {
        return this == ROLLBACK ? Live.OLD : Live.NEW;
    }

    /** The command's name, which is also the stored form. */
    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
