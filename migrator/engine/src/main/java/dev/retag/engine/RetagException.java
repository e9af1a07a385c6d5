package dev.retag.engine;

import org.jspecify.annotations.Nullable;

/** An expected way to fail. Its message gives the fact and the next step, and never a password or a stored value. */
public class RetagException extends RuntimeException {
    private final Exit exit;
    private final transient @Nullable Report details;

    public RetagException(Exit exit, String message, @Nullable Report details, @Nullable Throwable cause) {
        super(message, cause);
        this.exit = exit;
        this.details = details;
    }

    public static RetagException failed(String message) {
        return new RetagException(Exit.FAILED, message, null, null);
    }

    public static RetagException failed(String message, Throwable cause) {
        return new RetagException(Exit.FAILED, message, null, cause);
    }

    public static RetagException usage(String message) {
        return new RetagException(Exit.USAGE, message, null, null);
    }

    public static RetagException refused(String message) {
        return new RetagException(Exit.REFUSED, message, null, null);
    }

    public static RetagException unfinished(String message) {
        return new RetagException(Exit.UNFINISHED, message, null, null);
    }

    /** A failure that has a record to show beside its message, and that record's exit code. */
    public static RetagException with(Report details, String message) {
        return new RetagException(details.exit(), message, details, null);
    }

    public Exit exit() {
        return exit;
    }

    public @Nullable Report details() {
        return details;
    }
}
