package dev.retag.engine.value.types;

import com.dynatrace.hash4j.hashing.Hashing;
import dev.retag.client.names.Key;
import dev.retag.engine.redis.wire.Command;
import dev.retag.engine.redis.wire.ServerReply;
import dev.retag.engine.value.format.Digest;
import dev.retag.engine.value.format.ValueType;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A set, a sorted set or a hash: its elements are listed by a scan, and can be read and written by name. */
public abstract class ScanAdapter extends ValueAdapter {
    /** What a set's member holds, as SMISMEMBER gives it. */
    private static final byte[] PRESENT = {'1'};

    /** A scan repeats members only when its table shrinks, and then only those of the last few buckets. */
    private static final int RECENT = 2048;

    private final String scanCommand;
    private String cursor = "0";
    private Set<Long> recent = Set.of();
    private Set<Long> lessRecent = Set.of();

    ScanAdapter(Key key, ValueType type, String scanCommand) {
        super(key, type, new PageSize());
        this.scanCommand = scanCommand;
    }

    /** These elements of the source's key, in order, each present or absent. */
    public abstract List<NamedElement> read(Source source, List<Key> names);

    /** Makes the destination hold these elements, and not hold those that are absent. */
    public abstract void write(Destination to, List<NamedElement> members);

    public abstract void addTo(Digest digest, NamedElement member);

    /** The names in the scan's next page, of about this many. */
    public final List<Key> nextNames(Source source, int count) {
        asked = count;
        return members(source.call(pageCommand())).stream()
                .map(NamedElement::name)
                .toList();
    }

    @Override
    Command pageCommand() {
        return Command.of(scanCommand, key, cursor, "COUNT", asked);
    }

    @Override
    List<Element> elements(ServerReply page) {
        return members(page).stream().map(this::element).toList();
    }

    final Element element(NamedElement member) {
        return new Element(0, member.name().bytes(), type == ValueType.HASH ? member.value() : null, null);
    }

    private List<NamedElement> members(ServerReply page) {
        cursor = page.items().get(0).text();
        done = cursor.equals("0");
        return parse(page.items().get(1));
    }

    /** A scan's order is random, so each page is a fair guide to the size of the next. */
    final List<NamedElement> parse(ServerReply list) {
        List<ServerReply> words = list.items();
        int width = type == ValueType.SET ? 1 : 2;
        List<NamedElement> members = new ArrayList<>(words.size() / width);
        for (int i = 0; i < words.size(); i += width) {
            members.add(new NamedElement(
                    Key.of(words.get(i).bytes()),
                    width == 1 ? PRESENT : words.get(i + 1).bytes()));
        }
        size.saw(members.size(), list.size());
        return members;
    }

    /** Counting the elements also reveals a cursor that a failover has made invalid. */
    @Override
    final void copy(Source source, Digest digest, @Nullable Destination destination, long nowMs) {
        long before = length(source);
        long seen = 0;
        recent = new HashSet<>();
        while (!done) {
            List<NamedElement> fresh =
                    members(page(source)).stream().filter(this::isFirstSight).toList();
            seen += fresh.size();
            Source.expect(seen <= before);
            // A listpack or an intset is returned whole, whatever the COUNT.
            for (int from = 0; from < fresh.size(); from += 2 * PageSize.MAX_ELEMENTS) {
                List<NamedElement> members = current(
                        source, fresh.subList(from, Math.min(fresh.size(), from + 2 * PageSize.MAX_ELEMENTS)), nowMs);
                members.forEach(member -> addTo(digest, member));
                if (destination != null) {
                    write(destination, members);
                }
            }
        }
        long after = length(source);
        Source.expect(after > 0 && after <= before && (sawDeadline() || (seen == before && after == before)));
    }

    /** Adds what a scan does not show of its elements, and leaves out those that have expired. */
    List<NamedElement> current(Source source, List<NamedElement> scanned, long nowMs) {
        return scanned;
    }

    /**
     * Whether an element that was read can expire. A count proves nothing then: HLEN includes expired fields until the
     * server reaps them, and HSCAN hides them.
     */
    public boolean sawDeadline() {
        return false;
    }

    private boolean isFirstSight(NamedElement member) {
        if (recent.size() == RECENT) {
            lessRecent = recent;
            recent = new HashSet<>(2 * RECENT);
        }
        Long hash = Hashing.xxh3_64().hashBytesToLong(member.name().bytes());
        return !lessRecent.contains(hash) && recent.add(hash);
    }

    /** Runs {@code verb key names}, which answers for each name with its value. */
    static List<NamedElement> readEach(Source source, String verb, List<Key> names, Predicate<ServerReply> present) {
        Command command = Command.of(verb, source.key());
        names.forEach(name -> command.add(name.bytes()));
        List<ServerReply> replies = source.call(command).items();
        return IntStream.range(0, names.size())
                .mapToObj(i -> new NamedElement(
                        names.get(i),
                        present.test(replies.get(i)) ? replies.get(i).bytes() : null))
                .toList();
    }

    /** @param words the arguments that add one element */
    static void writeEach(
            Destination to,
            List<NamedElement> members,
            String add,
            String remove,
            Function<NamedElement, List<byte[]>> words) {
        List<byte[]> added = new ArrayList<>();
        List<byte[]> removed = new ArrayList<>();
        for (NamedElement member : members) {
            if (member.isAbsent()) {
                removed.add(member.name().bytes());
            } else {
                added.addAll(words.apply(member));
            }
        }
        to.writeAll(add, added.size() / Math.max(1, members.size() - removed.size()), added);
        to.writeAll(remove, 1, removed);
    }
}
