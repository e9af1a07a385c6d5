package dev.retag.cli.html;

import java.util.List;

/**
 * Everything that {@code page.html} shows, in its order, as plain text.
 *
 * @param kind what the page is, such as "Dry run"
 * @param tone "good", "warn" or "bad"
 */
record Page(
        String kind,
        String subject,
        String tone,
        String verdict,
        String summary,
        List<Tile> tiles,
        List<Card> findings,
        BarChart bars,
        SlotChart slots,
        List<TableView> tables,
        List<String> notes) {

    /** A headline figure. */
    record Tile(String label, String value, String detail) {}

    /** A finding. {@code effect} and {@code fix} may be empty. */
    record Card(String tone, String code, String effect, String message, List<String> examples, String fix) {}
}
