package dev.retag.engine.state;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Locale;

/**
 * Every state of a job. Those up to {@link #DONE} are stored; the others override the stored one while hooks or a
 * rewrite are unfinished, or the state is damaged.
 */
public enum Stage {
    NEW("has no copies"),
    COPYING("has not finished its copy"),
    COPIED("has copies that are not verified yet"),
    SYNCED("has verified copies, and the old names are live"),
    ROLLED_BACK("was rolled back"),
    ABORTING("is being aborted"),
    SWITCHED("is switched, and the new names are live"),
    CLEANING("is switched, and its old names are being deleted"),
    BETWEEN_WAVES("has finished a wave and not begun the next"),
    DONE("is done"),
    CUTOVER_HOOKS("has an unfinished cutover with hook commands"),
    ROLLBACK_HOOKS("has an unfinished rollback with hook commands"),
    REWRITING("has not finished rewriting its stored names"),
    REWRITING_BACK("has not finished rewriting its stored names back"),
    DAMAGED("has lost part of its state");

    final String description;

    Stage(String description) {
        this.description = description;
    }

    static Stage parse(String stored) {
        return valueOf(stored.toUpperCase(Locale.ROOT).replace('-', '_'));
    }

    /** The phase of a stored stage. */
    Phase phase() {
        return switch (this) {
            case NEW, BETWEEN_WAVES -> Phase.NEW;
            case COPYING, ABORTING -> Phase.COPYING;
            case COPIED -> Phase.COPIED;
            case SYNCED, ROLLED_BACK -> Phase.SYNCED;
            case SWITCHED, CLEANING -> Phase.SWITCHED;
            case DONE -> Phase.DONE;
            default -> throw new IllegalStateException(this + " is never stored");
        };
    }

    public boolean isRewriting() {
        return this == REWRITING || this == REWRITING_BACK;
    }

    @JsonValue
    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
