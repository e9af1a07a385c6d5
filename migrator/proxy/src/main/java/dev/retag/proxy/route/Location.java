package dev.retag.proxy.route;

import static java.util.Objects.requireNonNullElse;

import dev.retag.client.names.Key;
import dev.retag.client.names.Slots;
import dev.retag.client.protocol.Sighting;
import org.jspecify.annotations.Nullable;

/**
 * Where one key is.
 *
 * @param asked as the client named it
 * @param place the slot of the live name; on the target cluster, that plus the number of slots
 * @param eventual the name once everything is switched
 * @param job the last job whose rules match it, or null
 * @param oldName its name as that job takes it
 * @param firstJob the first job whose rules match it, or null
 */
public record Location(
        Key asked,
        Key live,
        int place,
        Key eventual,
        int eventualPlace,
        @Nullable JobNames job,
        Key oldName,
        @Nullable JobNames firstJob) {
    public static int placeOf(Key name, boolean onTarget) {
        return name.slot() + (onTarget ? Slots.COUNT : 0);
    }

    public boolean moves() {
        return job != null;
    }

    /** Each rule makes a key of its own, even where the name stays as it is and only the cluster changes. */
    @SuppressWarnings("ReferenceEquality")
    public boolean isRenamed() {
        return live != asked;
    }

    /** Whether a switch has yet to move it. */
    @SuppressWarnings("ReferenceEquality")
    public boolean isPending() {
        return eventual != live;
    }

    public boolean isOnTarget() {
        return place >= Slots.COUNT;
    }

    public Sighting.Home home() {
        return new Sighting.Home(isOnTarget(), requireNonNullElse(live.tag(), live));
    }

    public Sighting.Home eventualHome() {
        return new Sighting.Home(eventualPlace >= Slots.COUNT, requireNonNullElse(eventual.tag(), eventual));
    }
}
