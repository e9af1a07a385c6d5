package dev.retag.engine.value.types;

import dev.retag.client.names.Key;
import dev.retag.engine.redis.wire.Script;
import dev.retag.engine.value.format.StreamId;
import dev.retag.engine.value.types.PendingEntries.Pending;
import dev.retag.engine.value.types.StreamOutline.Counters;
import dev.retag.engine.value.types.StreamOutline.Group;
import dev.retag.engine.value.types.StreamOutline.Idempotency;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Gives out the commands that rebuild a stream. Only an entry that exists can be made pending, so one that was deleted
 * gets a stand-in for a moment.
 */
final class StreamBuilder {
    private static final Script HAS_COUNTERS = Script.load(StreamBuilder.class, "has-counters.lua");

    private final Destination destination;
    private final StreamWriter writer;
    private final Key key;
    private final StreamOutline outline;
    private final Set<Key> groupsWithReleased = new HashSet<>();
    private boolean hasEntries;
    private boolean hadStandIn;

    private StreamBuilder(Destination destination, StreamOutline outline) {
        this.destination = destination;
        this.writer = new StreamWriter(destination);
        this.key = destination.key();
        this.outline = outline;
    }

    static StreamBuilder begin(Destination destination, StreamOutline outline) {
        Idempotency idempotency = outline.idempotency();
        if (idempotency != null && idempotency.remembersIds()) {
            throw new Chunks.Inexact("it remembers idempotent producers' ids, which no command lists");
        }
        StreamBuilder builder = new StreamBuilder(destination, outline);
        builder.create();
        return builder;
    }

    private void create() {
        writer.create();
        for (Group group : outline.groups()) {
            writer.createGroup(group);
            group.consumers().forEach(consumer -> writer.createConsumer(group.name(), consumer.name()));
        }
    }

    void entry(StreamEntry entry) {
        if (entry.words().size() > Destination.MAX_SCRIPT_WORDS) {
            throw new Chunks.Inexact("its entry " + entry.id() + " has more fields than a script can add");
        }
        writer.add(entry);
        hasEntries = true;
    }

    void pending(Pending entry) {
        if (entry.owner() == null
                && !groupsWithReleased.add(Key.of(entry.group().toBytes()))) {
            throw new Chunks.Inexact("no command lists the order in which XNACK released its entries");
        }
        writer.claim(entry);
    }

    /** XADDs a placeholder entry. That changes the stream's counters, which {@link #finish} must restore. */
    void addStandIn(StreamId id) {
        Counters counters = outline.counters();
        if (counters == null && !hadStandIn && destinationHasCounters()) {
            throw new Chunks.Inexact("it has pending entries that were deleted, and goes to a newer server");
        }
        if (counters != null
                && hasEntries
                && (counters.maxDeleted().equals(StreamId.ZERO) || id.compareTo(outline.last()) > 0)) {
            throw new Chunks.Inexact("its counters do not record the deletion of pending entry " + id);
        }
        hadStandIn = true;
        writer.add(StreamEntry.standIn(id));
    }

    /** Prefers XTRIM, because XDEL raises max-deleted-entry-id and no command can set that back to zero. */
    void removeStandIn(StreamId id) {
        if (hasEntries) {
            destination.write("XDEL", key, id);
        } else {
            destination.write("XTRIM", key, "MAXLEN", 0);
        }
    }

    void finish() {
        Counters counters = outline.counters();
        if (counters != null && counters.maxDeleted().compareTo(outline.last()) > 0) {
            throw new Chunks.Inexact("its last id was set below one that it had deleted");
        }
        writer.setLastId(outline.last(), counters);
        outline.groups().forEach(writer::setPosition);
        if (outline.idempotency() != null) {
            writer.setIdempotency(outline.idempotency());
        }
    }

    private boolean destinationHasCounters() {
        return destination.db().call(HAS_COUNTERS.on(List.of(key))).number() == 1;
    }
}
