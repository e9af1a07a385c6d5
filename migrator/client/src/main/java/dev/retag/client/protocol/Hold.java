package dev.retag.client.protocol;

import dev.retag.client.names.SlotSet;
import org.jspecify.annotations.Nullable;

/** A hold as the server stores it ({@code text}) and as it reads. */
record Hold(String text, String id, SlotSet slots) {
    /** Reuses {@code known} if nothing changed: a wave's list of slots can be long. */
    static @Nullable Hold read(@Nullable String text, @Nullable Hold known) {
        if (text == null) {
            return null;
        }
        if (known != null && known.text.equals(text)) {
            return known;
        }
        int space = text.indexOf(' ');
        return space < 0
                ? new Hold(text, text, SlotSet.NONE)
                : new Hold(text, text.substring(0, space), SlotSet.parse(text.substring(space + 1)));
    }
}
