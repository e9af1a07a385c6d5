package dev.retag.engine.value.types;

import dev.retag.client.names.Key;
import dev.retag.engine.redis.wire.Command;
import dev.retag.engine.redis.wire.Script;
import dev.retag.engine.value.format.Slice;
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
    private static final int MAX_WORDS = 3990;

    private final Chunks.Destination destination;
    private final Key key;
    private final StreamOutline outline;
    private final Set<Key> groupsWithReleased = new HashSet<>();
    private boolean hasEntries;
    private boolean hadStandIn;

    private StreamBuilder(Chunks.Destination destination, StreamOutline outline) {
        this.destination = destination;
        this.key = destination.key();
        this.outline = outline;
    }

    static StreamBuilder begin(Chunks.Destination destination, StreamOutline outline) {
        Idempotency idempotency = outline.idempotency();
        if (idempotency != null && idempotency.remembersIds()) {
            throw new Chunks.Inexact("it remembers idempotent producers' ids, which no command lists");
        }
        StreamBuilder builder = new StreamBuilder(destination, outline);
        builder.create();
        return builder;
    }

    private void create() {
        if (outline.groups().isEmpty()) {
            run("XGROUP", "CREATE", key, "retag", 0, "MKSTREAM");
            run("XGROUP", "DESTROY", key, "retag");
        }
        for (Group group : outline.groups()) {
            byte[] name = group.name().bytes();
            run("XGROUP", "CREATE", key, name, group.lastDelivered(), "MKSTREAM");
            group.consumers()
                    .forEach(consumer -> run(
                            "XGROUP",
                            "CREATECONSUMER",
                            key,
                            name,
                            consumer.name().bytes()));
        }
    }

    void entry(StreamId id, List<Slice> words) {
        if (words.size() > MAX_WORDS) {
            throw new Chunks.Inexact("its entry " + id + " has more fields than a script can add");
        }
        Command add = Command.of("XADD", key, id);
        words.forEach(word -> add.add(word.toBytes()));
        destination.out().accept(add);
        hasEntries = true;
    }

    void pending(Pending entry) {
        byte[] group = entry.group().toBytes();
        if (entry.owner() != null) {
            Command claim = Command.of("XCLAIM", key, group, entry.owner().toBytes(), 0, entry.id());
            claim.add("TIME").add(entry.deliveredMs()).add("RETRYCOUNT").add(entry.deliveries());
            destination.out().accept(claim.add("FORCE").add("JUSTID"));
        } else if (groupsWithReleased.add(Key.of(group))) {
            run("XNACK", key, group, "FAIL", "IDS", 1, entry.id(), "RETRYCOUNT", entry.deliveries(), "FORCE");
        } else {
            throw new Chunks.Inexact("no command lists the order in which XNACK released its entries");
        }
    }

    /** A stand-in moves the stream's counters, and {@link #finish} must be able to put them back. */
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
        run("XADD", key, id, "", "");
    }

    /** Trimming, unlike XDEL, leaves the highest deleted id alone, and nothing can set that back to zero. */
    void removeStandIn(StreamId id) {
        if (hasEntries) {
            run("XDEL", key, id);
        } else {
            run("XTRIM", key, "MAXLEN", 0);
        }
    }

    /** Entries read come last, since a server caps them at the entries added. */
    void finish() {
        Counters counters = outline.counters();
        if (counters == null) {
            run("XSETID", key, outline.last());
        } else if (counters.maxDeleted().compareTo(outline.last()) > 0) {
            throw new Chunks.Inexact("its last id was set below one that it had deleted");
        } else {
            Command restore = Command.of("XSETID", key, outline.last(), "ENTRIESADDED", counters.entriesAdded());
            destination.out().accept(restore.add("MAXDELETEDID").add(counters.maxDeleted()));
        }
        for (Group group : outline.groups()) {
            if (group.entriesRead() >= 0) {
                byte[] name = group.name().bytes();
                run("XGROUP", "SETID", key, name, group.lastDelivered(), "ENTRIESREAD", group.entriesRead());
            }
        }
        Idempotency idempotency = outline.idempotency();
        if (idempotency != null) {
            run("XCFGSET", key, "IDMP-DURATION", idempotency.seconds(), "IDMP-MAXSIZE", idempotency.size());
        }
    }

    private boolean destinationHasCounters() {
        return destination.db().call(HAS_COUNTERS.on(List.of(key))).number() == 1;
    }

    private void run(Object... words) {
        destination.out().accept(Command.of(words));
    }
}
