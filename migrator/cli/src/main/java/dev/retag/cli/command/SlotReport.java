package dev.retag.cli.command;

import dev.retag.cli.text.Table;
import dev.retag.cli.text.Text;
import dev.retag.cli.text.Units;
import dev.retag.client.names.Key;
import dev.retag.engine.Report;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Where some keys live. */
record SlotReport(List<Entry> keys) implements Report {
    record Entry(String key, @Nullable String tag, int slot) {}

    static SlotReport of(String prefix, List<String> names) {
        return new SlotReport(
                names.stream().map(name -> entry(Key.parse(prefix + name))).toList());
    }

    private static Entry entry(Key key) {
        Key tag = key.tag();
        return new Entry(key.toString(), tag == null ? null : tag.toString(), key.slot());
    }

    String text() {
        Table table = new Table(">Slot", "Tag", "Key");
        keys.forEach(entry -> table.row(entry.slot, Objects.requireNonNullElse(entry.tag, "(none)"), entry.key));
        Text page = new Text().table(table);
        long slots = keys.stream().mapToInt(Entry::slot).distinct().count();
        if (keys.size() > 1) {
            page.gap()
                    .line(
                            slots == 1
                                    ? "These keys share a slot, so one command, transaction or script can use them together."
                                    : "These keys are in " + Units.count(slots, "slot")
                                            + ", so no command, transaction or script can use them all.");
        }
        return page.toString();
    }
}
