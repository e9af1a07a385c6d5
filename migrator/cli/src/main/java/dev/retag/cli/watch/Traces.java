package dev.retag.cli.watch;

import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Set;

/** Stack traces that are safe to paste into a bug report. */
final class Traces {
    private Traces() {}

    /** Leaves out the messages of other libraries: Redisson's hold a command's arguments, so passwords and values. */
    static String of(Throwable failure) {
        StringBuilder trace = new StringBuilder();
        Set<Throwable> seen = Collections.newSetFromMap(new IdentityHashMap<>());
        for (Throwable link = failure; link != null && seen.add(link); link = link.getCause()) {
            String type = link.getClass().getName();
            trace.append(seen.size() == 1 ? "" : "Caused by: ").append(type);
            if (type.startsWith("dev.retag.") || (link.getCause() == null && type.startsWith("java"))) {
                trace.append(": ").append(link.getMessage());
            }
            for (StackTraceElement frame : link.getStackTrace()) {
                trace.append("\n    at ").append(frame);
            }
            trace.append('\n');
        }
        return trace.toString();
    }
}
