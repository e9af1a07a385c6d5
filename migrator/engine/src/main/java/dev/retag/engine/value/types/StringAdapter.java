package dev.retag.engine.value.types;

import dev.retag.client.names.Key;
import dev.retag.engine.redis.wire.Command;
import dev.retag.engine.redis.wire.ServerReply;
import dev.retag.engine.value.format.Digest;
import dev.retag.engine.value.format.Slice;
import dev.retag.engine.value.format.StringHash;
import dev.retag.engine.value.format.ValueType;
import dev.retag.engine.value.references.NameRewriter;
import dev.retag.engine.value.references.NameSearch;
import dev.retag.engine.value.references.Obstacle;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A string, read in windows. */
final class StringAdapter extends ValueAdapter {
    /** Each window repeats this much of the one before, so that no stored name falls in between. */
    private static final int OVERLAP = 2 * NameSearch.LONGEST_NAME;

    /** The bytes of the next GETRANGE. The first one shows whether the string is short enough to be rewritten. */
    private int window = NameRewriter.LONGEST_ELEMENT + 1;

    private long position;

    StringAdapter(Key key) {
        super(key, ValueType.STRING, new PageSize());
    }

    private int overlap() {
        return position == 0 ? 0 : OVERLAP;
    }

    @Override
    Command pageCommand() {
        return Command.of("GETRANGE", key, position - overlap(), position + window - 1);
    }

    @Override
    List<Element> elements(ServerReply page) {
        done = page.bytes().length < overlap() + window;
        boolean whole = position == 0 && done;
        position += window;
        window = PageSize.BYTES;
        return List.of(new Element(0, page.bytes(), null, whole ? null : Obstacle.TOO_LONG));
    }

    @Override
    void copy(Source source, Digest digest, @Nullable Destination destination, long nowMs) {
        long length = length(source);
        boolean joined = destination != null && length > PageSize.BYTES && !reserve(destination, length);
        StringHash blocks = new StringHash();
        window = PageSize.BYTES;
        do {
            long at = position;
            int overlap = overlap();
            byte[] read = elements(page(source)).get(0).bytes();
            Source.expect(read.length == overlap + Math.min(window, length - at));
            Slice piece = new Slice(read, overlap, read.length - overlap);
            blocks.putAll(at, piece);
            if (at == 0) {
                digest.string(piece);
            } else {
                digest.bytes(piece).show(Slice.of(read));
            }
            if (destination != null && (joined || piece.length() == length)) {
                destination.write(joined ? "RPUSH" : "SET", destination.key(), piece.toBytes());
            } else if (destination != null) {
                destination.write("SETRANGE", destination.key(), at, piece.toBytes());
            }
        } while (position < length);
        Source.expect(length(source) == length);
        if (destination != null && joined) {
            destination.write("JOIN", destination.key());
        }
        digest.endItem();
        digest.piecewise(blocks.finish());
    }

    /**
     * Allocates the whole string at once, since a growing one is copied at each reallocation. False if it is longer
     * than the server's proto-max-bulk-len, which caps every command that grows a string. GETBIT knows the same cap,
     * and needs no right to CONFIG.
     */
    private static boolean reserve(Destination destination, long length) {
        Command lastBit = Command.of("GETBIT", destination.key(), length * Byte.SIZE - 1);
        if (destination.db().callAll(List.of(lastBit)).get(0).error().contains("out of range")) {
            return false;
        }
        destination.write("SETRANGE", destination.key(), length - 1, new byte[1]);
        return true;
    }
}
