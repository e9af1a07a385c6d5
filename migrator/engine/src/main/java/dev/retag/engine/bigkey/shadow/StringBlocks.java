package dev.retag.engine.bigkey.shadow;

import dev.retag.client.names.Key;
import dev.retag.engine.bigkey.monitor.MonitoredWrite;
import dev.retag.engine.bigkey.monitor.ShadowLost;
import dev.retag.engine.redis.wire.Command;
import dev.retag.engine.redis.wire.ServerReply;
import dev.retag.engine.value.format.Fingerprint;
import dev.retag.engine.value.format.PiecewiseHash;
import dev.retag.engine.value.format.StringHash;
import dev.retag.engine.value.format.ValueType;
import dev.retag.engine.value.references.NameSearch;
import dev.retag.engine.value.types.Destination;
import dev.retag.engine.value.types.NamedElement;
import dev.retag.engine.value.types.Source;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A long string as numbered blocks. A command that replaces the whole string cannot be followed. */
final class StringBlocks implements Elements {
    private static final int BLOCK = StringHash.BLOCK;

    /** Each block is written by a script of its own, and a long run of those would crowd out the application. */
    private static final int BLOCKS_A_PAGE = 8;

    /** The longest string that a server allows by default is 512 MB. */
    private static final long FURTHEST = 1L << 32;

    private final StringHash hash = new StringHash();

    /** The blocks that hold more than zeros, in the order that they were last copied. */
    private final Set<Key> nonZero = new LinkedHashSet<>();

    private final Consumer<byte[]> seen;
    private final ShadowKey copy;

    /** Every block before this offset has been scanned or marked, or will be scanned. */
    private long covered = -1;

    private long scannedTo;
    private boolean scanned;
    private long copyLength;

    /** Where the writes since the last comparison ended, by block, and how much they appended. */
    private final Set<Long> ends = new HashSet<>(Set.of(0L));

    private long appended;

    StringBlocks(Consumer<byte[]> seen, ShadowKey copy) {
        this.seen = seen;
        this.copy = copy;
    }

    @Override
    public String lengthCommand() {
        return "STRLEN";
    }

    @Override
    public @Nullable List<Key> scan(Source live, int count) {
        if (covered < 0) {
            covered = Math.max(1, live.ask("STRLEN").number());
            // Allocate the full length at once: a server copies a growing string at each reallocation.
            copy.write("SETRANGE", copy.key(), covered - 1, new byte[1]);
        }
        if (scanned) {
            return null;
        }
        long to = Math.min(covered, scannedTo + (long) Math.min(count, BLOCKS_A_PAGE) * BLOCK);
        List<Key> names = new ArrayList<>();
        markBytes(scannedTo, to, names::add);
        scannedTo = to;
        scanned = to == covered;
        return names;
    }

    /** Neighbours are read together, and with a margin, so that no stored name falls between two blocks. */
    @Override
    public List<NamedElement> read(Source key, List<Key> names) {
        boolean isCopy = key.key().equals(copy.key());
        int margin = isCopy ? 0 : NameSearch.LONGEST_NAME;
        List<Integer> starts = new ArrayList<>();
        List<Command> reads = new ArrayList<>();
        for (int first = 0, next; first < names.size(); first = next) {
            long from = offset(names.get(first));
            next = first + 1;
            while (next < names.size() && offset(names.get(next)) == from + (long) (next - first) * BLOCK) {
                next++;
            }
            starts.add(first);
            long to = from + (long) (next - first) * BLOCK;
            reads.add(Command.of("GETRANGE", key.key(), Math.max(0, from - margin), to + margin - 1));
        }
        starts.add(names.size());
        List<ServerReply> pieces = key.callAll(reads);
        List<NamedElement> values = new ArrayList<>(names.size());
        for (int run = 0; run < pieces.size(); run++) {
            byte[] piece = pieces.get(run).bytes();
            if (!isCopy) {
                seen.accept(piece);
            }
            int at = (int) Math.min(margin, offset(names.get(starts.get(run))));
            for (; values.size() < starts.get(run + 1); at += BLOCK) {
                int end = Math.min(piece.length, at + BLOCK);
                values.add(new NamedElement(
                        names.get(values.size()), at < end ? Arrays.copyOfRange(piece, at, end) : null));
            }
        }
        return values;
    }

    /** Only the bytes that differ are sent, since a write mostly changes a few of its block's. */
    @Override
    public void write(Destination to, List<NamedElement> blocks, List<NamedElement> copied) {
        for (int i = 0; i < blocks.size(); i++) {
            byte[] wanted = Objects.requireNonNullElse(blocks.get(i).value(), new byte[0]);
            byte[] held = Objects.requireNonNullElse(copied.get(i).value(), new byte[0]);
            int from = Arrays.mismatch(wanted, held);
            int end = wanted.length;
            while (from >= 0 && end > from && end <= held.length && wanted[end - 1] == held[end - 1]) {
                end--;
            }
            if (from >= 0 && from < end) {
                to.write(
                        "SETRANGE",
                        to.key(),
                        offset(blocks.get(i).name()) + from,
                        Arrays.copyOfRange(wanted, from, end));
            }
        }
    }

    /** A block's hash replaces the one before it, so nothing need be taken out. */
    @Override
    public void count(int sign, NamedElement block) {
        if (sign > 0) {
            Key name = block.name();
            hash.put((int) (offset(name) / BLOCK), block.held());
            nonZero.remove(name);
            if (!Arrays.equals(block.value(), new byte[block.held().length()])) {
                nonZero.add(name);
            }
        }
    }

    @Override
    public @Nullable Fingerprint fingerprint() {
        return copyLength < PiecewiseHash.FROM_BYTES ? null : Fingerprint.of(ValueType.STRING, hash.finish());
    }

    @Override
    public void mark(MonitoredWrite write, Consumer<Key> touched) {
        switch (write.name()) {
            case "APPEND" -> {
                appended += write.argument(2).length();
                markBytes(covered - 1, covered + 1, touched);
            }
            case "SETRANGE" ->
                markWritten(write.number(2), write.number(2) + write.argument(3).length(), touched);
            case "SETBIT" -> markBits(write.number(2), 1, touched);
            case "BITFIELD" -> markFields(write, touched);
            default -> throw write.notUnderstood();
        }
    }

    private void markFields(MonitoredWrite write, Consumer<Key> touched) {
        for (int i = 2; i < write.size(); i++) {
            if (write.word(i).equals("SET") || write.word(i).equals("INCRBY")) {
                String type = write.word(i + 1);
                String offset = write.word(i + 2);
                if (!type.matches("[IU]\\d{1,2}") || !offset.matches("#?\\d{1,12}")) {
                    throw write.notUnderstood();
                }
                int width = Integer.parseInt(type.substring(1));
                long first =
                        offset.startsWith("#") ? width * Long.parseLong(offset.substring(1)) : Long.parseLong(offset);
                markBits(first, width, touched);
            }
        }
    }

    private void markBits(long first, int count, Consumer<Key> touched) {
        markWritten(first / Byte.SIZE, (first + count - 1) / Byte.SIZE + 1, touched);
    }

    private void markWritten(long from, long to, Consumer<Key> touched) {
        ends.add(to / BLOCK * BLOCK);
        markBytes(from, to, touched);
    }

    /** If the string expired or was evicted, an APPEND went to its start or to the end of a later write. */
    private void markWhatMayHaveBeenAppended(Consumer<Key> touched) {
        if (appended > 0) {
            ends.forEach(end -> markBytes(end, end + BLOCK + appended, touched));
        }
        appended = 0;
        ends.clear();
        ends.add(0L);
    }

    private static void markBytes(long from, long to, Consumer<Key> touched) {
        for (long at = Math.max(0, from) / BLOCK * BLOCK; at < Math.min(to, FURTHEST); at += BLOCK) {
            touched.accept(Key.of(ByteBuffer.allocate(Long.BYTES).putLong(at).array()));
        }
    }

    private static long offset(Key name) {
        return ByteBuffer.wrap(name.bytes()).getLong();
    }

    /**
     * Marks the blocks by which the string has grown, whichever command added them. No followed command shortens it.
     */
    @Override
    public long shortfall(long liveLength, long copyLength, Consumer<Key> touched) {
        if (liveLength < Math.max(covered, copyLength) || liveLength > FURTHEST) {
            throw ShadowLost.unexplained();
        }
        this.copyLength = copyLength;
        markWhatMayHaveBeenAppended(touched);
        if (liveLength > covered) {
            markBytes(covered, liveLength, touched);
            covered = liveLength;
        }
        return liveLength > copyLength ? 1 : 0;
    }

    /** One block that held data. It reads as zeros if the string expired or was evicted and SETRANGE rebuilt it. */
    @Override
    public List<Key> spotChecks() {
        return nonZero.stream().limit(1).toList();
    }
}
