package dev.retag.engine.value.types;

import com.dynatrace.hash4j.hashing.Hashing;
import dev.retag.engine.redis.wire.Command;
import dev.retag.engine.redis.wire.Reply;
import dev.retag.engine.value.format.Digest;
import dev.retag.engine.value.format.Kind;
import dev.retag.engine.value.format.ListHash;
import dev.retag.engine.value.format.Slice;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Reads and rebuilds one list, set, sorted set or hash. */
final class CollectionChunks {
    /** A server walks a list from its nearer end, so steps lengthen towards the middle: one element for this many. */
    private static final int DISTANCE_PER_STEP = 4096;

    /** A scan repeats members only when its table shrinks, and then only those of the last few buckets. */
    private static final int RECENT = 2048;

    private final Source source;
    private final Digest digest;
    private final Chunks.@Nullable Destination destination;
    private Set<Long> recent = new HashSet<>();
    private Set<Long> lessRecent = new HashSet<>();
    private boolean fieldsMayExpire = true;
    private boolean sawDeadline;

    CollectionChunks(Source source, Digest digest, Chunks.@Nullable Destination destination) {
        this.source = source;
        this.digest = digest;
        this.destination = destination;
    }

    Kind list() {
        long length = source.ask("LLEN").number();
        Appender out = new Appender("RPUSH", destination);
        PageSize size = new PageSize();
        ListHash run = new ListHash();
        long at = 0;
        do {
            int step = (int) Math.max(PageSize.STEP, Math.min(at, length - at) / DISTANCE_PER_STEP);
            List<Reply> page = source.listPage(at, step, size.count());
            Source.expect(!page.isEmpty());
            long bytes = 0;
            for (Reply element : page) {
                digest.element(Slice.of(element.bytes()));
                run.append(Slice.of(element.bytes()));
                out.add(element.bytes());
                bytes += element.bytes().length;
            }
            size.saw(page.size(), bytes);
            at += page.size();
        } while (at < length);
        Source.expect(at == length && source.ask("LLEN").number() == length);
        out.flush();
        digest.endItem();
        digest.piecewise(run.finish());
        return Kind.LIST;
    }

    Kind set() {
        Appender out = new Appender("SADD", destination);
        scanUnchanged("SCARD", "SSCAN", 1, page -> {
            for (byte[] member : page) {
                digest.member(Slice.of(member));
                out.add(member);
            }
        });
        out.flush();
        return Kind.SET;
    }

    /** A score goes back as the text that the server printed, which has enough digits to be the same double. */
    Kind sortedSet() {
        Appender out = new Appender("ZADD", destination);
        scanUnchanged("ZCARD", "ZSCAN", 2, page -> {
            for (int i = 0; i < page.size(); i += 2) {
                digest.scored(
                        Slice.of(page.get(i)),
                        Digest.parseScore(Slice.of(page.get(i + 1)).ascii()));
                out.add(page.get(i + 1), page.get(i));
            }
        });
        out.flush();
        return Kind.SORTED_SET;
    }

    /**
     * Fields may expire during the scan, which is no change. A count proves nothing then: HLEN includes expired fields
     * until the server reaps them, and HSCAN hides them.
     */
    Kind hash(long nowMs) {
        long before = source.ask("HLEN").number();
        long seen = scan("HSCAN", 2, before, page -> fields(page, nowMs));
        long after = source.ask("HLEN").number();
        Source.expect(after > 0 && after <= before && (sawDeadline || (seen == before && after == before)));
        return Kind.HASH;
    }

    private void fields(List<byte[]> page, long nowMs) {
        long[] deadlines = deadlines(page);
        Appender out = new Appender("HSET", destination);
        Map<Long, List<byte[]>> expiring = new TreeMap<>();
        for (int i = 0; i < deadlines.length; i++) {
            byte[] name = page.get(2 * i);
            byte[] value = page.get(2 * i + 1);
            sawDeadline |= deadlines[i] != Digest.NO_DEADLINE;
            if (deadlines[i] == Digest.NO_DEADLINE || deadlines[i] > nowMs) { // -2 if it has just gone
                digest.field(Slice.of(name), Slice.of(value), deadlines[i]);
                out.add(name, value);
                if (deadlines[i] != Digest.NO_DEADLINE) {
                    expiring.computeIfAbsent(deadlines[i], any -> new ArrayList<>())
                            .add(name);
                }
            }
        }
        out.flush();
        if (destination != null) {
            for (Map.Entry<Long, List<byte[]>> due : expiring.entrySet()) {
                List<byte[]> names = due.getValue();
                Command command = Command.of("HPEXPIREAT", destination.key(), due.getKey(), "FIELDS", names.size());
                names.forEach(command::add);
                destination.out().accept(command);
            }
        }
    }

    private long[] deadlines(List<byte[]> page) {
        long[] deadlines = new long[page.size() / 2];
        if (fieldsMayExpire) {
            Command command = Command.of("HPEXPIRETIME", source.key(), "FIELDS", deadlines.length);
            for (int i = 0; i < page.size(); i += 2) {
                command.add(page.get(i));
            }
            Reply reply = source.attempt(command);
            fieldsMayExpire = !reply.error().contains("unknown command");
            if (fieldsMayExpire) {
                List<Reply> answers = Source.checked(reply).items();
                Source.expect(answers.size() == deadlines.length);
                return answers.stream().mapToLong(Reply::number).toArray();
            }
        }
        Arrays.fill(deadlines, Digest.NO_DEADLINE);
        return deadlines;
    }

    /** The count also shows a cursor that went wrong, as one does when another node takes over. */
    private void scanUnchanged(String lengthCommand, String scanCommand, int width, Consumer<List<byte[]>> pages) {
        long length = source.ask(lengthCommand).number();
        long seen = scan(scanCommand, width, length, pages);
        Source.expect(length > 0 && seen == length && source.ask(lengthCommand).number() == length);
    }

    /**
     * Hands over each member once, as {@code width} words, and counts them. A scan's order is random, so the pages
     * before are a fair guide to the size of the next.
     */
    private long scan(String command, int width, long most, Consumer<List<byte[]>> pages) {
        PageSize size = new PageSize();
        String cursor = "0";
        long seen = 0;
        do {
            List<Reply> reply =
                    source.ask(command, cursor, "COUNT", size.count()).items();
            cursor = reply.get(0).text();
            List<byte[]> words = reply.get(1).items().stream().map(Reply::bytes).toList();
            size.saw(
                    words.size() / width,
                    words.stream().mapToLong(word -> word.length).sum());
            List<byte[]> fresh = new ArrayList<>(words.size());
            for (int i = 0; i < words.size(); i += width) {
                if (isFirstSight(words.get(i))) {
                    fresh.addAll(words.subList(i, i + width));
                }
            }
            seen += fresh.size() / width;
            Source.expect(seen <= most);
            int longest = width * PageSize.MAX_ELEMENTS * 2; // a packed collection comes whole, whatever the COUNT
            for (int from = 0; from < fresh.size(); from += longest) {
                pages.accept(fresh.subList(from, Math.min(fresh.size(), from + longest)));
            }
        } while (!cursor.equals("0"));
        return seen;
    }

    private boolean isFirstSight(byte[] member) {
        if (recent.size() == RECENT) {
            lessRecent = recent;
            recent = new HashSet<>(2 * RECENT);
        }
        Long hash = Hashing.xxh3_64().hashBytesToLong(member);
        return !lessRecent.contains(hash) && recent.add(hash);
    }
}
