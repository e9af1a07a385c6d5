package dev.retag.client;

import org.jspecify.annotations.Nullable;

/** The gate could not be joined or did not admit an operation. Nothing was run, so trying again is safe. */
public final class GateException extends RuntimeException {
    private static final long serialVersionUID = 1;

    GateException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
