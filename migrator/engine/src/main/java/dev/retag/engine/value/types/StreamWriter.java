package dev.retag.engine.value.types;

import dev.retag.client.names.Key;
import dev.retag.engine.value.format.StreamId;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The commands that write a stream's parts, for a copy in chunks and for a shadow. */
public record StreamWriter(Destination to) {
    /** Makes a stream with no entry and no group. */
    public void create() {
        to.write("XGROUP", "CREATE", to.key(), "retag", 0, "MKSTREAM");
        destroyGroup(Key.of("retag"));
    }

    public void add(StreamEntry entry) {
        to.write(
                "XADD",
                to.key(),
                entry.id(),
                entry.words().stream().map(Key::bytes).toList());
    }

    public void createGroup(StreamOutline.Group group) {
        to.write("XGROUP", "CREATE", to.key(), group.name().bytes(), group.lastDelivered());
    }

    public void destroyGroup(Key name) {
        to.write("XGROUP", "DESTROY", to.key(), name.bytes());
    }

    public void createConsumer(Key group, Key consumer) {
        to.write("XGROUP", "CREATECONSUMER", to.key(), group.bytes(), consumer.bytes());
    }

    /** Makes an entry pending, which it can only be while it exists. */
    public void claim(PendingEntries.Pending entry) {
        byte[] group = entry.group().toBytes();
        List<Object> options = List.of("RETRYCOUNT", entry.deliveries(), "FORCE");
        if (entry.owner() == null) {
            to.write("XNACK", to.key(), group, "FAIL", "IDS", 1, entry.id(), options);
        } else {
            to.write(
                    "XCLAIM",
                    to.key(),
                    group,
                    entry.owner().toBytes(),
                    0,
                    entry.id(),
                    "TIME",
                    entry.deliveredMs(),
                    options,
                    "JUSTID");
        }
    }

    /** @param counters null where the server has none */
    public void setLastId(StreamId last, StreamOutline.@Nullable Counters counters) {
        to.write(
                "XSETID",
                to.key(),
                last,
                counters == null
                        ? List.of()
                        : List.of("ENTRIESADDED", counters.entriesAdded(), "MAXDELETEDID", counters.maxDeleted()));
    }

    /** Comes after {@link #setLastId}, since a server caps the entries read at the entries added. */
    public void setPosition(StreamOutline.Group group) {
        to.write(
                "XGROUP",
                "SETID",
                to.key(),
                group.name().bytes(),
                group.lastDelivered(),
                group.entriesRead() < 0 ? List.of() : List.of("ENTRIESREAD", group.entriesRead()));
    }

    public void setIdempotency(StreamOutline.Idempotency settings) {
        to.write("XCFGSET", to.key(), "IDMP-DURATION", settings.seconds(), "IDMP-MAXSIZE", settings.size());
    }
}
