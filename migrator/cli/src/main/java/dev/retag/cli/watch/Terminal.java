package dev.retag.cli.watch;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Asks stty about standard error. The JDK can only tell whether standard input and output are a terminal. */
public final class Terminal {
    private static final Pattern ROWS_AND_COLUMNS = Pattern.compile("\\d+ (\\d{1,5})\\s*");

    private Terminal() {}

    /** The width of the terminal at standard error, or 0 if there is none that can redraw a line. */
    public static int columns() {
        if ("dumb".equals(System.getenv("TERM"))) {
            return 0;
        }
        try {
            Process stty = new ProcessBuilder("/bin/sh", "-c", "stty size <&2 2>/dev/null")
                    .redirectError(ProcessBuilder.Redirect.INHERIT)
                    .start();
            Matcher size =
                    ROWS_AND_COLUMNS.matcher(new String(stty.getInputStream().readAllBytes(), StandardCharsets.UTF_8));
            return size.matches() ? Integer.parseInt(size.group(1)) : 0;
        } catch (IOException noShell) {
            return 0;
        }
    }
}
