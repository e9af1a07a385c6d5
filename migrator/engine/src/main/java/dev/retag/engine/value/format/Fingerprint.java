package dev.retag.engine.value.format;

import dev.retag.engine.redis.cluster.Dump;
import java.nio.ByteBuffer;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * 128 bits that stand for what a key holds, whatever encoding, order or server version its payload has. The key's own
 * deadline is no part of it.
 */
public final class Fingerprint {
    private static final int FIXED_LENGTH = 1 + 2 * Long.BYTES;

    /** Added to the first byte of a stored fingerprint that has only its {@link PiecewiseHash}: format 2. */
    private static final int PIECEWISE_ONLY = 0x10;

    private final ValueType type;
    private final long high;
    private final long low;
    private final @Nullable Expiries expiries;
    private final @Nullable Deliveries deliveries;
    private final @Nullable PiecewiseHash piecewise;
    private final boolean piecewiseOnly;
    private final @Nullable GroupState groups;

    Fingerprint(
            ValueType type,
            long high,
            long low,
            @Nullable Expiries expiries,
            @Nullable Deliveries deliveries,
            @Nullable GroupState groups) {
        this(type, high, low, expiries, deliveries, null, false, groups);
    }

    Fingerprint(ValueType type, long high, long low, PiecewiseHash piecewise) {
        this(type, high, low, null, null, piecewise, false, null);
    }

    private Fingerprint(
            ValueType type,
            long high,
            long low,
            @Nullable Expiries expiries,
            @Nullable Deliveries deliveries,
            @Nullable PiecewiseHash piecewise,
            boolean piecewiseOnly,
            @Nullable GroupState groups) {
        this.groups = groups;
        this.piecewise = piecewise;
        this.piecewiseOnly = piecewiseOnly;
        this.type = type;
        this.high = high;
        this.low = low;
        this.expiries = expiries;
        this.deliveries = deliveries;
    }

    /**
     * The fingerprint of a DUMP payload, leaving out hash fields that have expired by {@code nowMs}. A payload that
     * cannot be decoded is {@linkplain #isOpaque opaque}.
     */
    public static Fingerprint of(byte[] dumpPayload, long nowMs) {
        return Payload.fingerprint(dumpPayload, nowMs, null);
    }

    /** The same, handing each stored string to {@code elements} on the way. An unknown payload is handed over whole. */
    public static Fingerprint of(byte[] dumpPayload, long nowMs, Consumer<byte[]> elements) {
        return Payload.fingerprint(dumpPayload, nowMs, elements);
    }

    /** The same, for a key that was read and is neither absent nor big. */
    public static Fingerprint of(Dump dump, long nowMs, @Nullable Consumer<byte[]> elements) {
        byte[] payload = Objects.requireNonNull(dump.payload());
        return dump.form() == Dump.Form.PLAIN
                ? Payload.ofString(payload, elements)
                : Payload.fingerprint(payload, nowMs, elements);
    }

    /** That of a list or a string of {@link PiecewiseHash#FROM_BYTES} or more that was never read in one go. */
    public static Fingerprint of(ValueType type, PiecewiseHash hash) {
        return new Fingerprint(type, hash.high(), hash.low(), null, null, hash, true, null);
    }

    /** Reads what {@link #encode} wrote; throws {@link IllegalArgumentException} on anything else. */
    public static Fingerprint decode(byte[] encoded) {
        if (encoded.length < FIXED_LENGTH) {
            throw new IllegalArgumentException("a stored fingerprint is cut short");
        }
        ByteBuffer in = ByteBuffer.wrap(encoded, 1, encoded.length - 1);
        long high = in.getLong();
        long low = in.getLong();
        for (ValueType type : List.of(ValueType.STRING, ValueType.LIST)) {
            if (encoded[0] == type.code() + PIECEWISE_ONLY && !in.hasRemaining()) {
                return of(type, new PiecewiseHash(high, low));
            }
        }
        ValueType type = ValueType.of(encoded[0]);
        Deliveries deliveries = type == ValueType.STREAM && in.hasRemaining() ? Deliveries.decode(in) : null;
        return new Fingerprint(type, high, low, in.hasRemaining() ? Expiries.decode(in) : null, deliveries, null);
    }

    /** 17 bytes, and 16 more for each distinct field deadline that is followed, or for a stream with consumers. */
    public int encodedLength() {
        return FIXED_LENGTH
                + (expiries == null ? 0 : expiries.encodedLength())
                + (deliveries == null ? 0 : Deliveries.ENCODED_LENGTH);
    }

    public byte[] encode() {
        ByteBuffer out = ByteBuffer.allocate(encodedLength());
        encode(out);
        return out.array();
    }

    public void encode(ByteBuffer out) {
        out.put((byte) (type.code() + (piecewiseOnly ? PIECEWISE_ONLY : 0)))
                .putLong(high)
                .putLong(low);
        if (expiries != null) {
            expiries.encode(out);
        }
        if (deliveries != null) {
            deliveries.encode(out);
        }
    }

    /** Whether retag does not know this type, and so compares it as the server serialized it. */
    public boolean isOpaque() {
        return type == ValueType.OPAQUE;
    }

    public boolean isStream() {
        return type == ValueType.STREAM;
    }

    /** Null for any type but a stream, and for a stored fingerprint. */
    public @Nullable GroupState groups() {
        return groups;
    }

    /**
     * Whether this value, with nobody writing to it, could read as {@code later} does by {@code nowMs}. A hash may have
     * lost fields whose deadlines have passed, and a stream the {@link Deliveries} that its replica never had.
     * {@code nowMs} must be no earlier than either reading, by the clocks of the servers that were read.
     *
     * <p>False, to be safe, if more than {@value Expiries#MAX_STEPS} distinct deadlines of one reading have passed and
     * others have not.
     */
    public boolean couldBecome(Fingerprint later, long nowMs) {
        if (deliveries != null && later.isStream() && !equals(later)) {
            return deliveries.couldFailOverTo(
                    later.deliveries != null ? later.deliveries : new Deliveries(later.low, 0));
        }
        return equalsAt(later, nowMs);
    }

    /** Whether the two are equal once the hash fields whose deadlines have passed by then are left out of both. */
    public boolean equalsAt(Fingerprint other, long nowMs) {
        if (equals(other)) {
            return true;
        }
        if (type != other.type || !(hasLostFieldsBy(nowMs) || other.hasLostFieldsBy(nowMs))) {
            return false;
        }
        OptionalLong remainder = remainderAt(nowMs);
        return remainder.isPresent() && remainder.equals(other.remainderAt(nowMs));
    }

    /** Whether this is a hash that will change by itself. */
    public boolean hasFieldDeadlines() {
        return expiries != null;
    }

    /** Whether this is a hash whose every field has expired by then, so that its key is gone. */
    public boolean emptyBy(long nowMs) {
        return type == ValueType.HASH && remainderAt(nowMs).equals(OptionalLong.of(0));
    }

    private boolean hasLostFieldsBy(long nowMs) {
        return expiries != null && expiries.anyPassedBy(nowMs);
    }

    private OptionalLong remainderAt(long nowMs) {
        return expiries != null && expiries.anyPassedBy(nowMs) ? expiries.remainderAt(nowMs) : OptionalLong.of(low);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        if (!(other instanceof Fingerprint that) || type != that.type) {
            return false;
        }
        return (piecewiseOnly || that.piecewiseOnly)
                ? Objects.equals(piecewise, that.piecewise)
                : (high == that.high && low == that.low);
    }

    @Override
    public int hashCode() {
        return (type == ValueType.STRING || type == ValueType.LIST) ? type.code() : Long.hashCode(low);
    }

    @Override
    public String toString() {
        return type + ":" + HexFormat.of().toHexDigits(high) + HexFormat.of().toHexDigits(low);
    }
}
