package dev.retag.engine.bigkey.shadow;

import static java.util.stream.Collectors.toCollection;

import dev.retag.client.names.Key;
import dev.retag.engine.bigkey.monitor.ShadowLost;
import dev.retag.engine.redis.wire.Command;
import dev.retag.engine.redis.wire.ServerReply;
import dev.retag.engine.value.format.Slice;
import dev.retag.engine.value.format.StreamDigest;
import dev.retag.engine.value.format.StreamId;
import dev.retag.engine.value.types.Chunks;
import dev.retag.engine.value.types.PageSize;
import dev.retag.engine.value.types.PendingEntries;
import dev.retag.engine.value.types.PendingEntries.Pending;
import dev.retag.engine.value.types.Source;
import dev.retag.engine.value.types.StreamOutline;
import dev.retag.engine.value.types.StreamOutline.Group;
import dev.retag.engine.value.types.StreamWriter;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The consumer groups of a stream's shadow. Nothing reports a change to a pending entry, so each turn reads them all. */
final class StreamGroups {
    /** XPENDING gives idle times, so two readings of one delivery time can differ by this much. */
    private static final long JITTER_MS = 2;

    private final Source live;
    private final StreamWriter writer;
    private final ShadowKey copy;

    /** The shadow's pending entries, by consumer group. */
    private final Map<Key, Map<StreamId, Pending>> pending = new HashMap<>();

    StreamGroups(Source live, ShadowKey copy) {
        this.live = live;
        this.copy = copy;
        this.writer = new StreamWriter(copy.destination());
    }

    /**
     * Copies the groups, their consumers, and their pending entries up to an id.
     *
     * @param copied the shadow's own outline
     * @return false, having written nothing, if a group was destroyed meanwhile
     */
    boolean copy(StreamOutline outline, StreamOutline copied, StreamId upTo) {
        Map<Key, Map<StreamId, Pending>> wanted = new HashMap<>();
        try {
            outline.groups().forEach(group -> wanted.put(group.name(), read(group, upTo)));
        } catch (Chunks.Changed e) {
            return false;
        }
        Map<Key, Group> present = new HashMap<>();
        copied.groups().forEach(group -> present.put(group.name(), group));
        for (Group group : outline.groups()) {
            copy(group, present.remove(group.name()), wanted.getOrDefault(group.name(), Map.of()));
        }
        present.keySet().forEach(writer::destroyGroup);
        pending.clear();
        pending.putAll(wanted);
        return true;
    }

    private Map<StreamId, Pending> read(Group group, StreamId upTo) {
        Map<StreamId, Pending> deliveries = new HashMap<>();
        for (String from = group.pending() == 0 ? null : "-"; from != null; ) {
            List<Pending> page = PendingEntries.page(live, group.name().bytes(), from, PageSize.MAX_ELEMENTS, true);
            page.stream()
                    .filter(entry -> entry.id().compareTo(upTo) <= 0)
                    .forEach(entry -> deliveries.put(entry.id(), entry));
            StreamId last = page.size() < PageSize.MAX_ELEMENTS
                    ? upTo
                    : page.get(page.size() - 1).id();
            from = last.compareTo(upTo) >= 0 ? null : "(" + last;
        }
        if (deliveries.values().stream().filter(each -> each.owner() == null).count() > 1) {
            throw ShadowLost.because("no command lists the order in which XNACK released its entries");
        }
        return deliveries;
    }

    private void copy(Group group, @Nullable Group present, Map<StreamId, Pending> wanted) {
        byte[] name = group.name().bytes();
        if (present == null) {
            writer.createGroup(group);
        }
        Set<Key> consumers = present == null ? new HashSet<>() : consumers(present);
        for (Key consumer : consumers(group)) {
            if (!consumers.remove(consumer)) {
                writer.createConsumer(group.name(), consumer);
            }
        }
        Map<StreamId, Pending> held = pending.getOrDefault(group.name(), Map.of());
        held.keySet().stream()
                .filter(id -> !wanted.containsKey(id))
                .forEach(id -> copy.write("XACK", copy.key(), name, id));
        Map<StreamId, Pending> claimed = new LinkedHashMap<>();
        wanted.forEach((id, delivery) -> {
            Pending before = held.get(id);
            consumers.remove(delivery.ownerName());
            if (before == null
                    || !before.isDeliveredLike(delivery)
                    || (delivery.owner() != null
                            && Math.abs(before.deliveredMs() - delivery.deliveredMs()) > JITTER_MS)) {
                writer.claim(delivery);
                claimed.put(id, delivery);
            }
        });
        consumers.forEach(gone -> copy.write("XGROUP", "DELCONSUMER", copy.key(), name, gone.bytes()));
        readBack(name, claimed);
    }

    private static Set<Key> consumers(Group group) {
        return group.consumers().stream().map(StreamOutline.Consumer::name).collect(toCollection(HashSet::new));
    }

    private void readBack(byte[] group, Map<StreamId, Pending> claimed) {
        List<StreamId> ids = List.copyOf(claimed.keySet());
        for (int from = 0; from < ids.size(); from += PageSize.MAX_ELEMENTS) {
            List<Command> reads = ids.subList(from, Math.min(ids.size(), from + PageSize.MAX_ELEMENTS)).stream()
                    .map(id -> Command.of("XPENDING", copy.key(), group, id, id, 1))
                    .toList();
            for (ServerReply reply : copy.source().callAll(reads)) {
                List<Pending> found = PendingEntries.parse(group, reply, 0);
                Pending wanted =
                        found.isEmpty() ? null : claimed.get(found.get(0).id());
                if (wanted == null || !wanted.isDeliveredLike(found.get(0))) {
                    throw ShadowLost.because("a pending entry changed after its entry was deleted");
                }
            }
        }
    }

    /**
     * Sets each group's last delivered id. It must follow XSETID, because a server caps entries-read at entries-added.
     */
    void copyPositions(StreamOutline outline, StreamOutline copied) {
        Map<Key, Group> present = new HashMap<>();
        copied.groups().forEach(group -> present.put(group.name(), group));
        for (Group group : outline.groups()) {
            Group before = present.get(group.name());
            if (before == null
                    || !before.lastDelivered().equals(group.lastDelivered())
                    || before.entriesRead() != group.entriesRead()) {
                writer.setPosition(group);
            }
        }
    }

    void addTo(StreamDigest digest) {
        pending.forEach((name, deliveries) -> deliveries.forEach((id, delivery) -> {
            Slice group = Slice.of(name.bytes());
            digest.pending(group, id, delivery.deliveries());
            if (delivery.owner() != null) {
                digest.owner(group, id, delivery.owner());
            }
        }));
    }
}
