package dev.retag.cli.command;

import dev.retag.cli.text.Text;
import dev.retag.engine.Report;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A command's report, its text form, which is rendered only if it is wanted, and what to run next. */
public record Answer(
        Report report, Supplier<String> text, @Nullable Next next) {
    /** A command line, ready for a shell, and what to know before running it (or nothing). */
    public record Next(String command, String advice) {}

    public Answer(Report report, Supplier<String> text) {
        this(report, text, null);
    }

    /** The text, ending with the next command. */
    public String page() {
        if (next == null) {
            return text.get();
        }
        Text ending = new Text();
        if (!next.advice.isEmpty()) {
            ending.paragraph(next.advice);
        }
        return text.get() + "\n" + ending.line("Next: " + next.command);
    }

    private record Page(String text) implements Report {}

    /** An answer that is nothing but text, such as a help page. */
    public static Answer of(String text) {
        return new Answer(new Page(text), () -> text);
    }
}
