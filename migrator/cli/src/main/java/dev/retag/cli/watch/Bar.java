package dev.retag.cli.watch;

import dev.retag.cli.text.Text;
import dev.retag.cli.text.Units;
import dev.retag.engine.Progress;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import me.tongfei.progressbar.DelegatingProgressBarConsumer;
import me.tongfei.progressbar.ProgressBar;
import me.tongfei.progressbar.ProgressBarStyle;
import org.jspecify.annotations.Nullable;

/** Progress for a terminal: a bar with the time spent and left, and under it the rates and what limits them. */
final class Bar implements ProgressView.Display {
    private static final int WIDEST = 110;
    private static final int REDRAW_MS = 200;

    private final Console console;
    private final int width;
    private @Nullable ProgressBar bar;
    private volatile String details = "";
    private volatile long etaMs = -1;

    Bar(Console console, int columns) {
        this.console = console;
        this.width = Math.min(columns - 1, WIDEST);
    }

    @Override
    public void show(Speedometer.Reading reading, long nowMs) {
        details = "  " + String.join(", ", reading.details());
        etaMs = reading.etaMs();
        Progress.Snapshot now = reading.now();
        if (bar != null && (now.total() == 0 || !bar.getTaskName().equals(now.activity()))) {
            clear();
        }
        if (now.total() == 0) {
            draw(now.activity() + (now.done() > 0 ? ": " + Units.count(now.done(), "key") : ""));
            return;
        }
        if (bar == null) {
            bar = start(now.activity(), reading.total());
        }
        bar.maxHint(reading.total()).stepTo(now.done());
    }

    @Override
    public void clear() {
        if (bar != null) {
            bar.close();
            bar = null;
        }
        console.setFooter(List.of());
    }

    private ProgressBar start(String activity, long total) {
        return ProgressBar.builder()
                .setTaskName(activity)
                .setInitialMax(total)
                .setStyle(ProgressBarStyle.ASCII)
                .setEtaFunction(
                        state -> Optional.of(etaMs).filter(ms -> ms >= 0).map(Duration::ofMillis))
                .setUpdateIntervalMillis(REDRAW_MS)
                .continuousUpdate()
                .setConsumer(new DelegatingProgressBarConsumer(this::draw, width))
                .build();
    }

    private void draw(String first) {
        console.setFooter(List.of(fit(first), fit(details)));
    }

    private String fit(String line) {
        String safe = Text.printable(line);
        return safe.substring(0, Math.min(safe.length(), width));
    }
}
