package dev.retag.cli.text;

import java.util.List;
import java.util.function.Function;

/**
 * A titled table of a report, which the terminal and the HTML page both show.
 *
 * @param note a sentence under the title, or empty
 * @param headings one that starts with {@code >} heads numbers, and one that starts with {@code `} heads key names
 */
public record Sheet(String title, String note, List<String> headings, List<Row> rows) {
    /** {@code share}, from 0 to 1, is drawn as a bar on the page; it is 0 for no bar. */
    public record Row(double share, List<String> cells) {
        public static Row of(double share, String... cells) {
            return new Row(share, List.of(cells));
        }

        public static Row of(String... cells) {
            return of(0, cells);
        }
    }

    public static <T> Sheet of(String title, String note, List<T> items, Function<T, Row> row, String... headings) {
        return new Sheet(title, note, List.of(headings), items.stream().map(row).toList());
    }

    static double share(long part, long whole) {
        return whole == 0 ? 0 : Math.min(1, (double) part / whole);
    }

    /** Appends the first rows, and nothing at all if there is none. */
    public void appendTo(Text text, int maxRows) {
        if (rows.isEmpty()) {
            return;
        }
        Table table = new Table(
                headings.stream().map(heading -> heading.replace("`", "")).toArray(String[]::new));
        rows.stream().limit(maxRows).forEach(row -> table.row(row.cells().toArray()));
        text.heading(title);
        if (!note.isEmpty()) {
            text.paragraph("  ", note);
        }
        text.table(table);
        appendRemainder(text, rows.size() - maxRows);
    }

    static void appendRemainder(Text text, int rows) {
        if (rows > 0) {
            text.line("  ... and " + Units.count(rows) + " more in --html and --json");
        }
    }
}
