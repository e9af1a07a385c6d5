package dev.retag.engine.bigkey.shadow;

import dev.retag.engine.bigkey.monitor.MonitoredWrite;

/** One end of a list. */
enum ListEnd {
    HEAD,
    TAIL;

    /** The end that a command's LEFT or RIGHT names. */
    static ListEnd of(MonitoredWrite write, int index) {
        return switch (write.word(index)) {
            case "LEFT" -> HEAD;
            case "RIGHT" -> TAIL;
            default -> throw write.notUnderstood();
        };
    }
}
