package dev.retag.engine.state;

import dev.retag.engine.RetagException;
import dev.retag.engine.value.format.Fingerprint;
import java.nio.ByteBuffer;

/**
 * The last contents that both names of a key shared.
 *
 * @param other further contents that count as retag's own, of the kind that {@code kind} gives
 * @param adopted whether the new name was there before retag, so that an abort must leave it
 */
public record Receipt(Contents shared, Contents other, Kind kind, boolean adopted) {
    public static final Receipt NONE = new Receipt(Contents.ABSENT, Contents.ABSENT, Kind.PLAIN, false);

    private static final int FORMAT = 0x10;
    private static final int ADOPTED = 0x08;
    private static final int KIND_BITS = 0x03;
    private static final int PRESENT = 1;
    private static final int EXPIRING = 2;

    public enum Kind {
        PLAIN(0),
        /** A write in another slot than the receipt's is on its way: the standby name holds either. */
        WRITING(1),
        /** The servers serialize this value of an unknown type differently under its two names. */
        TWO_FORMS(2);

        private final int code;

        Kind(int code) {
            this.code = code;
        }
    }

    /** Whether this is {@link #NONE}. */
    public boolean isNone() {
        return shared.isAbsent() && !hasOther() && !adopted;
    }

    /** The receipt once both names hold these contents. */
    public Receipt recording(Contents contents) {
        return contents.isAbsent() ? NONE : new Receipt(contents, Contents.ABSENT, Kind.PLAIN, adopted);
    }

    /** The receipt while the standby name goes from one to the other. */
    public Receipt writing(Contents previous, Contents next) {
        return new Receipt(previous, next, Kind.WRITING, adopted);
    }

    public Receipt withTwoForms(Contents live, Contents standby) {
        return new Receipt(live, standby, Kind.TWO_FORMS, adopted);
    }

    public Receipt asAdopted() {
        return new Receipt(shared, other, kind, true);
    }

    /** Whether retag recorded these contents. {@link #NONE} covers only an absent key. */
    public boolean covers(Contents contents, long now) {
        return shared.couldBecome(contents, now) || (hasOther() && other.couldBecome(contents, now));
    }

    /** Whether these two are one value in two serializations. */
    public boolean pairs(Contents one, Contents another) {
        return kind == Kind.TWO_FORMS
                && ((shared.equals(one) && other.equals(another)) || (shared.equals(another) && other.equals(one)));
    }

    public boolean expiredBy(long now) {
        return shared.expiredBy(now) || (hasOther() && other.expiredBy(now));
    }

    public boolean hasDeadline() {
        return shared.deadline() > 0 || (hasOther() && other.deadline() > 0);
    }

    private boolean hasOther() {
        return kind != Kind.PLAIN;
    }

    /** A header byte; for two contents, the length of the first; then each as flags, deadline and fingerprint. */
    public byte[] encode() {
        if (isNone()) {
            return new byte[0];
        }
        int first = encodedLength(shared);
        ByteBuffer out = ByteBuffer.allocate(1 + first + (hasOther() ? Integer.BYTES + encodedLength(other) : 0));
        out.put((byte) (FORMAT | (adopted ? ADOPTED : 0) | kind.code));
        if (hasOther()) {
            out.putInt(first);
        }
        encode(shared, out);
        if (hasOther()) {
            encode(other, out);
        }
        return out.array();
    }

    private static int encodedLength(Contents contents) {
        Fingerprint value = contents.value();
        return value == null ? 1 : 1 + (contents.deadline() > 0 ? Long.BYTES : 0) + value.encodedLength();
    }

    private static void encode(Contents contents, ByteBuffer out) {
        Fingerprint value = contents.value();
        if (value == null) {
            out.put((byte) 0);
            return;
        }
        boolean expiring = contents.deadline() > 0;
        out.put((byte) (PRESENT | (expiring ? EXPIRING : 0)));
        if (expiring) {
            out.putLong(contents.deadline());
        }
        value.encode(out);
    }

    public static Receipt decode(byte[] stored) {
        ByteBuffer in = ByteBuffer.wrap(stored);
        int header = in.get();
        if ((header & 0xf0) != FORMAT) {
            throw RetagException.refused("A receipt was written by a newer retag. Upgrade retag.");
        }
        Kind kind = switch (header & KIND_BITS) {
            case 0 -> Kind.PLAIN;
            case 1 -> Kind.WRITING;
            default -> Kind.TWO_FORMS;
        };
        int firstLength = kind == Kind.PLAIN ? in.remaining() : in.getInt();
        Contents shared = decode(in, firstLength);
        Contents other = kind == Kind.PLAIN ? Contents.ABSENT : decode(in, in.remaining());
        return new Receipt(shared, other, kind, (header & ADOPTED) != 0);
    }

    private static Contents decode(ByteBuffer in, int length) {
        int end = in.position() + length;
        int flags = in.get();
        if ((flags & PRESENT) == 0) {
            return Contents.ABSENT;
        }
        long deadline = (flags & EXPIRING) == 0 ? 0 : in.getLong();
        byte[] fingerprint = new byte[end - in.position()];
        in.get(fingerprint);
        return new Contents(Fingerprint.decode(fingerprint), deadline);
    }
}
