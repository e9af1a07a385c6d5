package dev.retag.cli.text;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Aligned columns. A heading that starts with {@code >} makes its column right-aligned, for numbers. */
public final class Table {
    /** One very long key name pushes its own row out of line, instead of padding every other row. */
    private static final int WIDEST_PADDING = 64;

    private final boolean[] right;
    private final List<List<String>> rows = new ArrayList<>();

    /** A table whose headings are all empty has no heading row. */
    public Table(String... headings) {
        right = new boolean[headings.length];
        List<String> titles = new ArrayList<>();
        for (int column = 0; column < headings.length; column++) {
            right[column] = headings[column].startsWith(">");
            titles.add(headings[column].substring(right[column] ? 1 : 0));
        }
        if (!titles.stream().allMatch(String::isEmpty)) {
            rows.add(titles);
        }
    }

    /** A table of labels and their values. */
    public static Table fields() {
        return new Table("", "");
    }

    public Table row(Object... cells) {
        if (cells.length != right.length) {
            throw new IllegalArgumentException(cells.length + " cells for " + right.length + " columns");
        }
        rows.add(Arrays.stream(cells)
                .map(cell -> Text.printable(cell.toString()))
                .toList());
        return this;
    }

    List<String> lines() {
        int[] widths = new int[right.length];
        for (List<String> row : rows) {
            Arrays.setAll(widths, c -> Math.max(widths[c], Math.min(row.get(c).length(), WIDEST_PADDING)));
        }
        return rows.stream().map(row -> line(row, widths)).toList();
    }

    private String line(List<String> row, int[] widths) {
        List<String> cells = new ArrayList<>();
        for (int column = 0; column < widths.length; column++) {
            String cell = row.get(column);
            String padding = " ".repeat(Math.max(0, widths[column] - cell.length()));
            cells.add(right[column] ? padding + cell : cell + padding);
        }
        return String.join("  ", cells).stripTrailing();
    }
}
