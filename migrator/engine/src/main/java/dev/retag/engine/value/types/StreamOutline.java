package dev.retag.engine.value.types;

import dev.retag.client.names.Key;
import dev.retag.engine.redis.wire.Command;
import dev.retag.engine.redis.wire.ServerReply;
import dev.retag.engine.value.format.Digest;
import dev.retag.engine.value.format.Fingerprint;
import dev.retag.engine.value.format.Slice;
import dev.retag.engine.value.format.StreamDigest;
import dev.retag.engine.value.format.StreamId;
import dev.retag.engine.value.format.ValueType;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * All of a stream but its entries and pending entries. Names are held as {@link Key} only to compare by content.
 *
 * @param first null if it has no entries
 * @param counters null before Redis 7.0
 * @param idempotency null before Redis 8.6
 */
public record StreamOutline(
        long length,
        @Nullable StreamId first,
        StreamId last,
        @Nullable Counters counters,
        @Nullable Idempotency idempotency,
        List<Group> groups) {

    public record Counters(StreamId maxDeleted, long entriesAdded) {}

    public record Idempotency(long seconds, long size, boolean remembersIds) {}

    /** @param entriesRead -1 if the server does not know */
    public record Group(Key name, StreamId lastDelivered, long entriesRead, long pending, List<Consumer> consumers) {}

    public record Consumer(Key name, long pending) {}

    public static StreamOutline read(Source source) {
        List<ServerReply> replies = source.callAll(
                List.of(Command.of("XINFO", "STREAM", source.key()), Command.of("XINFO", "GROUPS", source.key())));
        XInfo stream = new XInfo(replies.get(0));
        List<XInfo> groups = infos(replies.get(1));
        List<ServerReply> consumers = source.callAll(groups.stream()
                .map(group -> Command.of(
                        "XINFO", "CONSUMERS", source.key(), group.name().bytes()))
                .toList());
        List<Group> outlined = new ArrayList<>();
        for (int i = 0; i < groups.size(); i++) {
            outlined.add(group(groups.get(i), infos(consumers.get(i))));
        }
        return new StreamOutline(
                stream.number("length"),
                stream.has("first-entry")
                        ? StreamId.parse(
                                stream.get("first-entry").items().get(0).text())
                        : null,
                stream.id("last-generated-id"),
                stream.has("entries-added")
                        ? new Counters(stream.id("max-deleted-entry-id"), stream.number("entries-added"))
                        : null,
                stream.has("idmp-duration")
                        ? new Idempotency(
                                stream.number("idmp-duration"),
                                stream.number("idmp-maxsize"),
                                stream.number("iids-tracked") > 0)
                        : null,
                outlined);
    }

    private static Group group(XInfo group, List<XInfo> consumers) {
        return new Group(
                group.name(),
                group.id("last-delivered-id"),
                group.has("entries-read") ? group.number("entries-read") : -1,
                group.number("pending"),
                consumers.stream()
                        .map(consumer -> new Consumer(consumer.name(), consumer.number("pending")))
                        .toList());
    }

    private static List<XInfo> infos(ServerReply reply) {
        return reply.items().stream().map(XInfo::new).toList();
    }

    /** The counters, or those that a newer server would assume on restoring this stream. */
    public Counters countersOrAssumed() {
        return counters != null ? counters : new Counters(StreamId.ZERO, length);
    }

    public void addTo(StreamDigest digest) {
        digest.counters(
                last, countersOrAssumed().maxDeleted(), countersOrAssumed().entriesAdded());
        for (Group group : groups) {
            Slice name = Slice.of(group.name().bytes());
            digest.group(name, group.lastDelivered());
            group.consumers()
                    .forEach(consumer ->
                            digest.consumer(name, Slice.of(consumer.name().bytes())));
        }
        if (idempotency != null) {
            digest.idempotency(idempotency.seconds(), idempotency.size());
        }
    }

    /** Whether the stream still has this outline. Idempotency ids lapse by themselves, so they do not count. */
    public boolean isStill(StreamOutline later) {
        return length == later.length
                && last.equals(later.last)
                && Objects.equals(counters, later.counters)
                && groups.equals(later.groups);
    }

    /** Whether a later outline can be that of the same stream. */
    public boolean canGrowInto(StreamOutline later) {
        return last.compareTo(later.last) <= 0
                && (counters == null
                        || counters.entriesAdded() <= later.countersOrAssumed().entriesAdded());
    }

    /** Whether a copy has all of this outline that a fingerprint covers, and as many entries and pending entries. */
    public boolean isCopiedBy(StreamOutline copy) {
        return length == copy.length && shape().equals(copy.shape()) && hash().equals(copy.hash());
    }

    private List<Object> shape() {
        return groups.stream()
                .<Object>map(group -> List.of(group.pending(), group.consumers()))
                .toList();
    }

    private Fingerprint hash() {
        Digest digest = new Digest(0, null);
        addTo(new StreamDigest(digest));
        return digest.finish(ValueType.STREAM);
    }

    /** One of XINFO's lists of names and values. */
    private record XInfo(Map<String, ServerReply> fields) {
        XInfo(ServerReply reply) {
            this(reply.fields());
        }

        boolean has(String field) {
            return fields.containsKey(field) && !get(field).isNil();
        }

        long number(String field) {
            return get(field).number();
        }

        StreamId id(String field) {
            return StreamId.parse(get(field).text());
        }

        Key name() {
            return Key.of(get("name").bytes());
        }

        private ServerReply get(String field) {
            return Objects.requireNonNull(fields.get(field), field);
        }
    }
}
