package dev.retag.engine.value.types;

import dev.retag.engine.redis.wire.Command;
import dev.retag.engine.redis.wire.Reply;
import dev.retag.engine.value.format.Digest;
import dev.retag.engine.value.format.Kind;
import dev.retag.engine.value.format.Slice;
import dev.retag.engine.value.format.StringHash;
import dev.retag.engine.value.references.NameSearch;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads and rebuilds a string. */
final class StringChunks {
    /** Each piece is searched together with this much of the one before, so that no stored name falls in between. */
    private static final int OVERLAP = 2 * NameSearch.LONGEST_NAME;

    private StringChunks() {}

    static Kind walk(Source source, Digest digest, Chunks.@Nullable Destination destination) {
        long length = source.ask("STRLEN").number();
        boolean joined = destination != null && length > PageSize.BYTES && !reserve(destination, length);
        StringHash blocks = new StringHash();
        long at = 0;
        do {
            int overlap = at == 0 ? 0 : OVERLAP;
            int size = (int) Math.min(PageSize.BYTES, length - at);
            byte[] read = source.ask("GETRANGE", at - overlap, at + size - 1).bytes();
            Source.expect(read.length == overlap + size);
            blocks.putAll(at, new Slice(read, overlap, size));
            if (at == 0) {
                digest.string(Slice.of(read));
            } else {
                digest.bytes(new Slice(read, overlap, size)).show(Slice.of(read));
            }
            if (destination != null) {
                byte[] piece = Arrays.copyOfRange(read, overlap, read.length);
                destination.out().accept(write(destination, piece, at, length, joined));
            }
            at += size;
        } while (at < length);
        Source.expect(source.ask("STRLEN").number() == length);
        if (destination != null && joined) {
            destination.out().accept(Command.of("JOIN", destination.key()));
        }
        digest.endItem();
        digest.piecewise(blocks.finish());
        return Kind.STRING;
    }

    /**
     * Allocates the whole string at once, since a growing one is copied at each reallocation. False if it is longer
     * than the server's proto-max-bulk-len, which caps every command that grows a string. GETBIT knows the same cap,
     * and needs no right to CONFIG.
     */
    private static boolean reserve(Chunks.Destination destination, long length) {
        Command lastBit = Command.of("GETBIT", destination.key(), length * Byte.SIZE - 1);
        Reply reply = destination.db().callAll(List.of(lastBit)).get(0);
        if (reply.error().contains("out of range")) {
            return false;
        }
        destination.out().accept(Command.of("SETRANGE", destination.key(), length - 1, new byte[1]));
        return true;
    }

    private static Command write(Chunks.Destination destination, byte[] piece, long at, long length, boolean joined) {
        if (joined) {
            return Command.of("RPUSH", destination.key(), piece);
        }
        return piece.length == length
                ? Command.of("SET", destination.key(), piece)
                : Command.of("SETRANGE", destination.key(), at, piece);
    }
}
