package dev.retag.client;

import dev.retag.client.names.Key;
import java.util.Arrays;

/**
 * An operation ran, but outlasted the client's lease and may have used names that were no longer live. Treat it like a
 * command that timed out: it may or may not have taken effect. retag keeps a late write and reports it as a conflict.
 */
public final class InDoubtException extends RuntimeException {
    private static final long serialVersionUID = 1;
    private static final int KEYS_SHOWN = 5;

    InDoubtException(String job, Key[] keys) {
        super("retag job " + job + ": the operation on "
                + Arrays.stream(keys).limit(KEYS_SHOWN).toList()
                + (keys.length > KEYS_SHOWN ? " and " + (keys.length - KEYS_SHOWN) + " more keys" : "")
                + " ran while a switch could go ahead without this client, so it may have used names that are no"
                + " longer live. Read the keys again before relying on it.");
    }
}
