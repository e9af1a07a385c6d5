package dev.retag.engine;

/** How a command ended. */
public enum Exit {
    DONE(0),
    FAILED(1),
    USAGE(2),
    REFUSED(3),
    DIFFERENCES(4),
    UNFINISHED(75);

    private final int code;

    Exit(int code) {
        this.code = code;
    }

    public int code() {
        return code;
    }
}
