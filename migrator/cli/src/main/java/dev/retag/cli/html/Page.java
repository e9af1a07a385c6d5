package dev.retag.cli.html;

import java.util.List;
import java.util.function.UnaryOperator;

/**
 * Everything that {@code page.html} shows, in its order, as plain text.
 *
 * @param kind what the page is, such as "Dry run"
 * @param tone "good", "warn" or "bad"
 */
public record Page(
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

    /** The same page, with each text that can hold a key name rewritten. */
    Page with(UnaryOperator<String> names) {
        return new Page(
                kind,
                subject,
                tone,
                verdict,
                names.apply(summary),
                tiles.stream()
                        .map(tile -> new Tile(tile.label, tile.value, names.apply(tile.detail)))
                        .toList(),
                findings.stream()
                        .map(card -> new Card(
                                card.tone,
                                card.code,
                                card.effect,
                                names.apply(card.message),
                                card.examples.stream().map(names).toList(),
                                names.apply(card.fix)))
                        .toList(),
                bars,
                slots,
                tables.stream().map(table -> table.with(names)).toList(),
                notes.stream().map(names).toList());
    }

    /** A headline figure. */
    record Tile(String label, String value, String detail) {}

    /** A finding. {@code effect} and {@code fix} may be empty. */
    record Card(String tone, String code, String effect, String message, List<String> examples, String fix) {}
}
