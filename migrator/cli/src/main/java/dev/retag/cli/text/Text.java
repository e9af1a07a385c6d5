package dev.retag.cli.text;

import java.util.HexFormat;

/** A page of terminal text, built from the top down. No control character gets through it. */
public final class Text {
    private static final int WIDTH = 80;

    private final StringBuilder page = new StringBuilder();

    /** Replaces each control character, which a terminal would obey, with its {@code \xNN} escape. */
    public static String printable(String text) {
        StringBuilder safe = new StringBuilder(text.length());
        for (int at = 0; at < text.length(); at++) {
            char c = text.charAt(at);
            if (Character.isISOControl(c)) {
                safe.append("\\x").append(HexFormat.of().toHexDigits((byte) c));
            } else {
                safe.append(c);
            }
        }
        return safe.toString();
    }

    /** One line, never wrapped: for key names and commands. */
    public Text line(String line) {
        page.append(printable(line)).append('\n');
        return this;
    }

    /** Prose, wrapped at spaces. */
    public Text paragraph(String prose) {
        return paragraph("", prose);
    }

    /** Prose that follows {@code lead}, such as "  Fix: ", and is indented to that depth on later lines. */
    public Text paragraph(String lead, String prose) {
        String start = lead;
        int room = Math.max(WIDTH - lead.length(), WIDTH / 3);
        int from = 0;
        while (prose.length() - from > room) {
            int space = prose.lastIndexOf(' ', from + room);
            space = space > from ? space : prose.indexOf(' ', from + room);
            if (space < 0) {
                break;
            }
            line(start + prose.substring(from, space));
            start = " ".repeat(lead.length());
            from = space + 1;
        }
        return line(start + prose.substring(from));
    }

    /** One empty line, except at the top or after another. */
    public Text gap() {
        if (page.length() > 1 && page.charAt(page.length() - 2) != '\n') {
            page.append('\n');
        }
        return this;
    }

    public Text heading(String title) {
        return gap().line(title);
    }

    /** A table, indented to stand under a heading. */
    public Text table(Table table) {
        table.lines().forEach(line -> line("  " + line));
        return this;
    }

    @Override
    public String toString() {
        return page.toString();
    }
}
