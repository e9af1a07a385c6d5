package dev.retag.cli.watch;

import ch.qos.logback.classic.Level;
import dev.retag.engine.Progress;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;

/** Shows progress as a bar on a terminal and as log lines elsewhere. */
public final class ProgressView implements AutoCloseable {
    interface Display {
        void show(Speedometer.Reading reading, long nowMs);

        default void clear() {}
    }

    private final Progress progress;
    private final Console console;
    private final IntSupplier columns;
    private final Speedometer speedometer = new Speedometer();
    private @Nullable Display display;
    private boolean closed;

    /** {@code columns} gives the terminal's width, or 0 if standard error is not one. */
    public ProgressView(Progress progress, Console console, IntSupplier columns) {
        this.progress = progress;
        this.console = console;
        this.columns = columns;
    }

    public synchronized void refresh() {
        Progress.Snapshot now = progress.snapshot();
        if (closed || now.activity().isEmpty() || !console.shows(Level.INFO)) {
            return;
        }
        if (display == null) {
            int width = console.isJson() ? 0 : columns.getAsInt();
            display = width > 0 ? new Bar(console, width) : new Lines();
        }
        long nowMs = System.nanoTime() / 1_000_000;
        display.show(speedometer.read(now, nowMs), nowMs);
    }

    @Override
    public synchronized void close() {
        closed = true;
        if (display != null) {
            display.clear();
        }
    }
}
