package dev.retag.engine.value.format;

import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Decodes a DUMP payload: a type byte, the value in RDB form, two bytes of RDB version and a checksum. */
final class Payload {
    private static final int FOOTER = 10;

    /** Valkey numbers its RDB versions from here, and its types from 22 on mean other things than Redis's. */
    private static final int FIRST_VALKEY_VERSION = 80;

    private static final int LAST_SHARED_TYPE = 21;

    private static final int STRING = 0;
    private static final int SET = 2;
    private static final int HASH = 4;
    private static final int SORTED_SET = 5;
    private static final int MODULE = 7;
    private static final int SET_OF_INTEGERS = 11;
    private static final int SORTED_SET_ZIPLIST = 12;
    private static final int HASH_ZIPLIST = 13;
    private static final int LIST_OF_ZIPLISTS = 14;
    private static final int STREAM_1 = 15;
    private static final int HASH_LISTPACK = 16;
    private static final int SORTED_SET_LISTPACK = 17;
    private static final int LIST_OF_LISTPACKS = 18;
    private static final int STREAM_2 = 19;
    private static final int SET_LISTPACK = 20;
    private static final int STREAM_3 = 21;
    private static final int VALKEY_HASH_WITH_DEADLINES = 22;
    private static final int REDIS_HASH_WITH_DEADLINES = 24;
    private static final int REDIS_HASH_LISTPACK_WITH_DEADLINES = 25;
    private static final int REDIS_STREAM_4 = 26;
    private static final int REDIS_STREAM_5 = 27;

    private static final int PLAIN_NODE = 1;
    private static final int PACKED_NODE = 2;

    private final Input in;
    private final Digest digest;

    private Payload(Input in, Digest digest) {
        this.in = in;
        this.digest = digest;
    }

    static Fingerprint fingerprint(byte[] payload, long nowMs, @Nullable Consumer<byte[]> elements) {
        if (payload.length <= FOOTER) {
            return opaque(Slice.of(payload), elements);
        }
        Slice body = new Slice(payload, 0, payload.length - FOOTER);
        long version = new Input(new Slice(payload, body.length(), FOOTER)).littleEndian(2);
        try {
            Input in = new Input(body);
            Digest digest = new Digest(nowMs, elements);
            ValueType kind = new Payload(in, digest).value(version >= FIRST_VALKEY_VERSION);
            Malformed.unless(in.remaining() == 0);
            return digest.finish(kind);
        } catch (Malformed e) {
            return opaque(body, elements);
        }
    }

    /** What {@link #fingerprint} gives for the payload of this string. */
    static Fingerprint ofString(byte[] string, @Nullable Consumer<byte[]> elements) {
        Digest digest = new Digest(0, elements);
        return digest.finish(string(Slice.of(string), digest));
    }

    /** The footer stays out, so that a newer server's payload of the same bytes is equal. */
    private static Fingerprint opaque(Slice body, @Nullable Consumer<byte[]> elements) {
        Digest digest = new Digest(0, elements);
        digest.number(-1).element(body).endItem();
        return digest.finish(ValueType.OPAQUE);
    }

    private ValueType value(boolean valkey) {
        int type = in.unsignedByte();
        Malformed.unless(type <= LAST_SHARED_TYPE || valkey == (type == VALKEY_HASH_WITH_DEADLINES));
        return switch (type) {
            case STRING -> string(in.string(), digest);
            case LIST_OF_ZIPLISTS, LIST_OF_LISTPACKS -> list(type == LIST_OF_ZIPLISTS);
            case SET -> set();
            case SET_OF_INTEGERS -> setOfIntegers(new Input(in.string()));
            case SET_LISTPACK -> set(Packed.listpack(in.string()));
            case SORTED_SET -> sortedSet();
            case SORTED_SET_ZIPLIST -> sortedSet(Packed.ziplist(in.string()));
            case SORTED_SET_LISTPACK -> sortedSet(Packed.listpack(in.string()));
            case HASH, VALKEY_HASH_WITH_DEADLINES -> hash(type != HASH);
            case HASH_ZIPLIST -> hash(Packed.ziplist(in.string()), false);
            case HASH_LISTPACK -> hash(Packed.listpack(in.string()), false);
            case REDIS_HASH_WITH_DEADLINES -> hashWithRelativeDeadlines();
            case REDIS_HASH_LISTPACK_WITH_DEADLINES -> {
                in.skip(Long.BYTES); // the earliest deadline
                yield hash(Packed.listpack(in.string()), true);
            }
            case STREAM_1 -> StreamPayload.read(in, 1, digest);
            case STREAM_2 -> StreamPayload.read(in, 2, digest);
            case STREAM_3 -> StreamPayload.read(in, 3, digest);
            case REDIS_STREAM_4 -> StreamPayload.read(in, 4, digest);
            case REDIS_STREAM_5 -> StreamPayload.read(in, 5, digest);
            case MODULE -> ModulePayload.read(in, digest);
            default -> throw new Malformed();
        };
    }

    private static ValueType string(Slice string, Digest digest) {
        digest.string(string);
        digest.endItem();
        if (string.length() >= PiecewiseHash.FROM_BYTES) {
            StringHash blocks = new StringHash();
            blocks.putAll(0, string);
            digest.piecewise(blocks.finish());
        }
        return ValueType.STRING;
    }

    /** Decodes a list. Only a long one is decoded again for its {@link PiecewiseHash}. */
    private ValueType list(boolean ziplists) {
        Input again = in.fork();
        long weight = elements(in, ziplists, digest::element);
        digest.endItem();
        if (weight >= PiecewiseHash.FROM_BYTES) {
            ListHash run = new ListHash();
            elements(again, ziplists, run::append);
            digest.piecewise(run.finish());
        }
        return ValueType.LIST;
    }

    private static long elements(Input in, boolean ziplists, Consumer<Slice> each) {
        long weight = 0;
        for (int nodes = in.count(); nodes > 0; nodes--) {
            long container = ziplists ? PACKED_NODE : in.number();
            if (container == PLAIN_NODE) {
                Slice element = in.string();
                each.accept(element);
                weight += ListHash.weightOf(element);
                continue;
            }
            Malformed.unless(container == PACKED_NODE);
            Packed node = ziplists ? Packed.ziplist(in.string()) : Packed.listpack(in.string());
            while (node.hasNext()) {
                Slice element = node.string();
                each.accept(element);
                weight += ListHash.weightOf(element);
            }
        }
        return weight;
    }

    private ValueType set() {
        for (int members = in.count(); members > 0; members--) {
            digest.member(in.string());
        }
        return ValueType.SET;
    }

    private ValueType set(Packed members) {
        while (members.hasNext()) {
            digest.member(members.string());
        }
        return ValueType.SET;
    }

    private ValueType setOfIntegers(Input members) {
        long width = members.littleEndian(4);
        long count = members.littleEndian(4);
        Malformed.unless((width == 2 || width == 4 || width == 8) && width * count == members.remaining());
        while (members.remaining() > 0) {
            digest.member(Slice.decimal(members.littleEndian((int) width)));
        }
        return ValueType.SET;
    }

    private ValueType sortedSet() {
        for (int members = in.count(); members > 0; members--) {
            digest.scored(in.string(), Double.longBitsToDouble(in.littleEndian(8)));
        }
        return ValueType.ZSET;
    }

    private ValueType sortedSet(Packed members) {
        while (members.hasNext()) {
            digest.scored(members.string(), members.score());
        }
        return ValueType.ZSET;
    }

    /** Valkey follows each value with its deadline, or with -1 for none. */
    private ValueType hash(boolean withDeadlines) {
        for (int fields = in.count(); fields > 0; fields--) {
            digest.field(in.string(), in.string(), withDeadlines ? in.littleEndian(8) : Digest.NO_DEADLINE);
        }
        return ValueType.HASH;
    }

    private ValueType hash(Packed fields, boolean withDeadlines) {
        while (fields.hasNext()) {
            Slice name = fields.string();
            Slice value = fields.string();
            long deadline = withDeadlines ? fields.integer() : 0;
            digest.field(name, value, deadline == 0 ? Digest.NO_DEADLINE : deadline);
        }
        return ValueType.HASH;
    }

    /** Redis counts each deadline from the earliest one, starting at 1, because 0 means none. */
    private ValueType hashWithRelativeDeadlines() {
        long earliest = in.littleEndian(8);
        for (int fields = in.count(); fields > 0; fields--) {
            long offset = in.number();
            digest.field(in.string(), in.string(), offset == 0 ? Digest.NO_DEADLINE : earliest + offset - 1);
        }
        return ValueType.HASH;
    }
}
