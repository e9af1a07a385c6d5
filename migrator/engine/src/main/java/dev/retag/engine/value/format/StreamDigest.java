package dev.retag.engine.value.format;

import java.util.List;

/**
 * The items that make up a stream's fingerprint.
 *
 * <p>Left out is what a replica does not share with its primary, or what changes by itself: every timestamp of a
 * consumer or a delivery, a group's count of entries read, and the producers' recent idempotency ids.
 */
public final class StreamDigest {
    /** A stream's idempotency duration and size unless they were set, and so those of one from an older server. */
    static final long DEFAULT_IDEMPOTENCY = 100;

    private static final int ENTRY = 1;
    private static final int COUNTERS = 2;
    private static final int GROUP = 3;
    private static final int CONSUMER = 4;
    private static final int PENDING = 5;
    private static final int OWNER = 6;
    private static final int IDEMPOTENCY = 7;
    private static final int DELIVERIES = 8;

    private final Digest digest;

    public StreamDigest(Digest digest) {
        this.digest = digest;
    }

    public void entry(StreamId id, List<Slice> fieldsAndValues) {
        begin(ENTRY, id);
        fieldsAndValues.forEach(digest::element);
        digest.endItem();
    }

    /** Redis 6.2 has only the last id. A newer server that restores its stream assumes no deletion. */
    public void counters(StreamId last, StreamId maxDeleted, long entriesAdded) {
        begin(COUNTERS, last)
                .number(maxDeleted.ms())
                .number(maxDeleted.sequence())
                .number(entriesAdded)
                .endItem();
    }

    public void group(Slice group, StreamId lastDelivered) {
        digest.saw(GroupState.NOTHING_PENDING);
        begin(GROUP, lastDelivered).name(group).endItem();
    }

    public void consumer(Slice group, Slice consumer) {
        digest.number(CONSUMER).name(group).name(consumer).endUnreplicatedItem(1);
    }

    public void pending(Slice group, StreamId id, long deliveries) {
        digest.saw(GroupState.PENDING_ENTRIES);
        begin(PENDING, id).name(group).endItem();
        begin(DELIVERIES, id).name(group).number(deliveries).endUnreplicatedItem(deliveries);
    }

    /** Apart from {@link #pending}, as in a payload. An entry released by XNACK has no owner. */
    public void owner(Slice group, StreamId id, Slice consumer) {
        begin(OWNER, id).name(group).name(consumer).endItem();
    }

    public void idempotency(long seconds, long size) {
        if (seconds != DEFAULT_IDEMPOTENCY || size != DEFAULT_IDEMPOTENCY) {
            digest.number(IDEMPOTENCY).number(seconds).number(size).endItem();
        }
    }

    private Digest begin(int item, StreamId id) {
        return digest.number(item).number(id.ms()).number(id.sequence());
    }
}
