package dev.retag.engine.copy;

import dev.retag.client.names.Key;
import org.jspecify.annotations.Nullable;

/** The names that the check before a job has listed, kept for its copy if they all fit, so as to scan only once. */
public final class CheckedNames {
    /** The memory of the two windows that a copy holds anyway. */
    private static final int MOST_KEYS = 2_000_000;

    private static final int MOST_BYTES = 2 * Window.LARGEST_BYTES;

    private @Nullable Window window;

    public CheckedNames(Side oldSide) {
        window = new Window(oldSide, MOST_BYTES);
    }

    public void add(Key oldName, Key newName) {
        if (window != null && window.isFull(MOST_KEYS)) {
            window = null;
        } else if (window != null) {
            window.add(new Pair(oldName, newName));
        }
    }

    /** Every name, in order, once. Null if there were too many. */
    @Nullable
    Window take() {
        Window taken = window;
        window = null;
        if (taken != null) {
            taken.sort();
        }
        return taken;
    }
}
