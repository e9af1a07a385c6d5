package dev.retag.cli.watch;

import ch.qos.logback.classic.Level;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.retag.cli.text.Text;
import java.io.ByteArrayOutputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One command's standard error: log lines as text or JSON, and on a terminal a footer that stays below them. */
public final class Console {
    /** Logback is global, and one JVM may run several commands at once: a thread logs to the command that made it. */
    private static final InheritableThreadLocal<Console> CURRENT = new InheritableThreadLocal<>();

    private static final int LONGEST_LINE = 8192;

    private final PrintStream err;
    private final boolean json;
    private volatile Level threshold = Level.INFO;
    private volatile Map<String, String> context = Map.of();
    private List<String> footer = List.of();

    public Console(PrintStream err, boolean json) {
        this.err = err;
        this.json = json;
    }

    static @Nullable Console current() {
        return CURRENT.get();
    }

    /** Takes the logs of this thread, and of those it starts, until {@link #detach}. */
    public void attach() {
        CURRENT.set(this);
    }

    public void detach() {
        CURRENT.remove();
    }

    public void setVolume(boolean quiet, boolean verbose) {
        threshold = verbose ? Level.DEBUG : quiet ? Level.WARN : Level.INFO;
    }

    /** Names what every JSON line is about. */
    public void setContext(Map<String, String> fields) {
        context = fields;
    }

    public void info(String message) {
        log(Level.INFO, message, Map.of(), null);
    }

    public void error(String message, @Nullable Throwable cause) {
        log(Level.ERROR, message, Map.of(), cause);
    }

    /** A stream whose lines become log lines, for the output of other programs. */
    public PrintStream lines() {
        OutputStream sink = new OutputStream() {
            private final ByteArrayOutputStream line = new ByteArrayOutputStream();

            @Override
            public void write(int next) {
                if (next != '\n') {
                    line.write(next);
                }
                if (next == '\n' || line.size() >= LONGEST_LINE) {
                    close();
                }
            }

            @Override
            public void close() {
                if (line.size() > 0) {
                    info(line.toString(StandardCharsets.UTF_8));
                }
                line.reset();
            }
        };
        return new PrintStream(sink, false, StandardCharsets.UTF_8);
    }

    boolean isJson() {
        return json;
    }

    boolean shows(Level level) {
        return level.isGreaterOrEqual(threshold);
    }

    synchronized void log(Level level, String message, Map<String, ?> fields, @Nullable Throwable cause) {
        if (!shows(level)) {
            return;
        }
        String trace = cause != null && shows(Level.DEBUG) ? Traces.of(cause) : "";
        List<String> shown = footer;
        setFooter(List.of());
        err.print(json ? JsonLine.of(level, message, context, fields, trace) : text(level, message, trace));
        setFooter(shown);
    }

    /** Replaces the lines at the bottom of the terminal. Each must be narrower than it. */
    synchronized void setFooter(List<String> lines) {
        StringBuilder update = new StringBuilder();
        if (!footer.isEmpty()) {
            update.append("\r").append("\033[A".repeat(footer.size() - 1)).append("\033[J");
        }
        err.print(update.append(String.join("\n", lines)));
        err.flush();
        footer = lines;
    }

    private static String text(Level level, String message, String trace) {
        String lead = level.equals(Level.ERROR) ? "retag: " : level.equals(Level.WARN) ? "warning: " : "";
        Text page = new Text();
        (lead + message + "\n" + trace).lines().forEach(page::line);
        return page.toString();
    }

    /** A class of its own, so that text logs do not load Jackson. */
    private static final class JsonLine {
        static String of(
                Level level, String message, Map<String, String> context, Map<String, ?> fields, String trace) {
            ObjectNode line = JsonNodeFactory.instance
                    .objectNode()
                    .put("time", Instant.now().truncatedTo(ChronoUnit.MILLIS).toString())
                    .put("level", level.toString().toLowerCase(Locale.ROOT))
                    .put("message", message);
            context.forEach(line::put);
            fields.forEach(
                    (name, value) -> line.putPOJO(name, value instanceof Number ? value : String.valueOf(value)));
            if (!trace.isEmpty()) {
                line.put("stack_trace", trace);
            }
            return line + "\n";
        }
    }
}
