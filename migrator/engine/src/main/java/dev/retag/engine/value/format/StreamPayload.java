package dev.retag.engine.value.format;

import java.util.ArrayList;
import java.util.List;

/** Decodes a stream's payload. Each of the five versions adds to the one before. */
final class StreamPayload {
    private static final int WITH_COUNTERS = 2;
    private static final int WITH_ACTIVE_TIME = 3;
    private static final int WITH_IDEMPOTENCY = 4;
    private static final int WITH_RELEASED_ENTRIES = 5;

    private static final int DELETED = 1;
    private static final int SAME_FIELDS = 2;
    private static final int ID_BYTES = 16;

    private final Input in;
    private final int version;
    private final StreamDigest digest;
    private long entries;

    private StreamPayload(Input in, int version, Digest digest) {
        this.in = in;
        this.version = version;
        this.digest = new StreamDigest(digest);
    }

    static ValueType read(Input in, int version, Digest digest) {
        new StreamPayload(in, version, digest).stream();
        return ValueType.STREAM;
    }

    private void stream() {
        for (int nodes = in.count(); nodes > 0; nodes--) {
            Slice base = in.string();
            Malformed.unless(base.length() == ID_BYTES);
            node(fixedId(new Input(base)), Packed.listpack(in.string()));
        }
        Malformed.unless(in.number() == entries);
        StreamId last = id();
        if (version >= WITH_COUNTERS) {
            id(); // of the first entry
            digest.counters(last, id(), in.number());
        } else {
            digest.counters(last, StreamId.ZERO, entries);
        }
        for (int groups = in.count(); groups > 0; groups--) {
            group();
        }
        if (version >= WITH_IDEMPOTENCY) {
            idempotency();
        }
    }

    /** A node opens with field names that its entries may share, and their ids are offsets from its own. */
    private void node(StreamId base, Packed node) {
        long live = node.integer();
        node.integer(); // how many are deleted
        List<Slice> sharedNames = new ArrayList<>();
        for (long names = node.integer(); names > 0; names--) {
            sharedNames.add(node.string());
        }
        Malformed.unless(node.integer() == 0);
        long before = entries;
        List<Slice> parts = new ArrayList<>();
        while (node.hasNext()) {
            long flags = node.integer();
            Malformed.unless((flags & ~(DELETED | SAME_FIELDS)) == 0);
            StreamId id = new StreamId(base.ms() + node.integer(), base.sequence() + node.integer());
            boolean shares = (flags & SAME_FIELDS) != 0;
            long fields = shares ? sharedNames.size() : node.integer();
            parts.clear();
            for (int field = 0; field < fields; field++) {
                parts.add(shares ? sharedNames.get(field) : node.string());
                parts.add(node.string());
            }
            node.integer(); // the entry's own length, for walking backwards
            if ((flags & DELETED) == 0) {
                digest.entry(id, parts);
                entries++;
            }
        }
        Malformed.unless(entries - before == live);
    }

    private void group() {
        Slice group = in.string();
        digest.group(group, id());
        if (version >= WITH_COUNTERS) {
            in.number(); // entries read
        }
        for (int pending = in.count(); pending > 0; pending--) {
            StreamId id = fixedId(in);
            in.skip(Long.BYTES); // the time of delivery
            digest.pending(group, id, in.number());
        }
        for (int consumers = in.count(); consumers > 0; consumers--) {
            Slice consumer = in.string();
            digest.consumer(group, consumer);
            in.skip(version >= WITH_ACTIVE_TIME ? 2 * Long.BYTES : Long.BYTES); // when last seen and last active
            for (int owned = in.count(); owned > 0; owned--) {
                digest.owner(group, fixedId(in), consumer);
            }
        }
        if (version >= WITH_RELEASED_ENTRIES) {
            in.skip((long) in.count() * ID_BYTES); // the pending entries that no consumer above has claimed
        }
    }

    private void idempotency() {
        digest.idempotency(in.number(), in.number());
        for (int producers = in.count(); producers > 0; producers--) {
            in.string();
            for (int recent = in.count(); recent > 0; recent--) {
                in.string();
                id();
            }
        }
        in.number(); // statistics: ids added
        in.number(); // and duplicates refused
    }

    private StreamId id() {
        return new StreamId(in.number(), in.number());
    }

    private static StreamId fixedId(Input from) {
        return new StreamId(from.bigEndian(8), from.bigEndian(8));
    }
}
