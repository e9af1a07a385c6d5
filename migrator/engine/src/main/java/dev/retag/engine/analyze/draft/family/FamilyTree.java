package dev.retag.engine.analyze.draft.family;

import dev.retag.client.names.Key;
import dev.retag.engine.redis.cluster.KeyStats;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Sorts one tag's keys into families: a trie of their {@linkplain Segment segments}, in bounded memory.
 *
 * <p>Numbers, UUIDs and hex are ids at sight. Other words, such as user names and tokens, turn out to be ids when too
 * many different ones stand in one place, and their branches are then merged. Merging adds up the tallies, so every key
 * stays counted in exactly one family.
 */
public final class FamilyTree {
    private static final int MAX_BRANCHES = 2000;
    private static final int MAX_WORDS_WHILE_READING = 256;
    private static final int MAX_WORDS = 48;
    private static final int LONGEST_EXAMPLE = 512;

    /** A word with this many times the keys of the median word beside it is a family's name among ids. */
    private static final int STANDS_OUT = 8;

    /** A name's family, and the values of its ids in order. */
    public record Member(String shape, List<String> ids) {}

    private final Branch root = new Branch(0);
    private int branches = 1;

    private static final class Branch {
        final Map<Segment, Branch> next = new HashMap<>();
        final List<Spread> ids;
        final KeyTally ending = new KeyTally();

        @Nullable
        Key example;

        long keys;

        /** Set once words here have turned out to be ids, so that unknown ones are too. */
        boolean open;

        Branch(int idCount) {
            ids = Stream.generate(Spread::new).limit(idCount).toList();
        }

        Segment.Read read(Segment segment) {
            Segment.Read read = next.containsKey(segment) ? new Segment.Read(segment, List.of()) : segment.read();
            return open && read.shape().canBecomeId() && !next.containsKey(read.shape()) ? segment.asId() : read;
        }

        Branch child(Segment segment) {
            return next.computeIfAbsent(segment, s -> new Branch(s.idCount()));
        }

        void absorb(Branch other) {
            keys += other.keys;
            open |= other.open;
            ending.absorb(other.ending);
            example = example == null ? other.example : example;
            other.next.forEach((segment, theirs) -> {
                Branch mine = child(segment);
                for (int i = 0; i < mine.ids.size(); i++) {
                    mine.ids.get(i).absorb(theirs.ids.get(i));
                }
                mine.absorb(theirs);
            });
        }

        int size() {
            return 1 + next.values().stream().mapToInt(Branch::size).sum();
        }
    }

    /** Counts a stored key, whose {@code stats} are null if it is not in the sample. */
    public void add(Key key, @Nullable KeyStats stats) {
        grow(key).ending.add(stats);
    }

    /** Makes sure that the key has a family, without counting it: a lock may exist only while it is in use. */
    public void mention(Key key) {
        grow(key);
    }

    public Member read(Key key) {
        String shape = String.valueOf(Shapes.TAG);
        List<String> ids = List.of();
        Branch branch = root;
        for (Segment segment : Segment.of(key)) {
            Segment.Read read = branch.read(segment);
            if (!branch.next.containsKey(read.shape())
                    && branch.next.containsKey(segment.asId().shape())) {
                read = segment.asId();
            }
            shape = read.shape().extend(shape);
            ids = segment.extend(ids, read.ids());
            branch = branch.next.getOrDefault(read.shape(), new Branch(0));
        }
        return new Member(shape, ids);
    }

    /** Makes the merges that had to wait until all keys were seen. */
    public void settle() {
        generalize(root, MAX_WORDS, true);
        branches = root.size();
    }

    /** The families, largest first. */
    public List<Family> families() {
        settle();
        List<Family> families = new ArrayList<>();
        collect(root, String.valueOf(Shapes.TAG), List.of(), families);
        families.sort(Comparator.<Family>comparingLong(f -> -f.tally().bytes())
                .thenComparingLong(f -> -f.tally().keys())
                .thenComparing(Family::shape));
        return families;
    }

    private Branch grow(Key key) {
        if (branches > MAX_BRANCHES) {
            shrink();
        }
        Branch branch = root;
        for (Segment segment : Segment.of(key)) {
            if (!branch.open && branch.next.size() > MAX_WORDS_WHILE_READING) {
                mergeWords(branch, true);
            }
            Branch literal = branch.next.get(segment);
            if (literal != null) {
                branch = literal;
                branch.keys++;
                continue;
            }
            Segment.Read read = branch.read(segment);
            Branch known = branch.next.get(read.shape());
            branches += known == null ? 1 : 0;
            branch = known != null ? known : branch.child(read.shape());
            branch.keys++;
            for (int i = 0; i < branch.ids.size(); i++) {
                branch.ids.get(i).add(read.ids().get(i), 1);
            }
        }
        if (branch.example == null) {
            branch.example = Key.of(Arrays.copyOf(key.bytes(), Math.min(key.length(), LONGEST_EXAMPLE)));
        }
        return branch;
    }

    /** Merges ever more eagerly until half of the room is free. */
    private void shrink() {
        for (int words = MAX_WORDS; words > 0 && root.size() > MAX_BRANCHES / 2; words /= 2) {
            generalize(root, words, words > STANDS_OUT);
        }
        for (int depth = 16; root.size() > MAX_BRANCHES / 2; depth--) {
            truncate(root, depth);
        }
        branches = root.size();
    }

    private static void generalize(Branch branch, int maxWords, boolean spareCommonWords) {
        if (branch.next.size() > maxWords) {
            mergeWords(branch, spareCommonWords);
        }
        Map.copyOf(branch.next).forEach((segment, child) -> {
            if (isLikeId(branch, segment, child)) {
                mergeIntoId(branch, segment, child);
            }
        });
        branch.next.values().forEach(child -> generalize(child, maxWords, spareCommonWords));
    }

    private static void mergeWords(Branch branch, boolean spareCommonWords) {
        long[] sizes =
                branch.next.values().stream().mapToLong(b -> b.keys).sorted().toArray();
        long common = Math.max(
                STANDS_OUT * sizes[sizes.length / 2], Arrays.stream(sizes).sum() / 100);
        Map.copyOf(branch.next).forEach((segment, child) -> {
            boolean spared = spareCommonWords && child.keys >= common && segment.startsWithLetter();
            if (segment.canBecomeId() && !spared) {
                mergeIntoId(branch, segment, child);
            }
        });
        branch.open = true;
    }

    /**
     * Whether a word that stands beside ids is one more of them, in another style: it goes on as they do
     * ({@code order:abc:items}), or it ends a name and holds a digit ({@code session:x7k}). {@code order:sequence} is not.
     * Nor is {@code ORD-17}, which must yield the id 17 here as it does where no other ids stand beside it.
     */
    private static boolean isLikeId(Branch parent, Segment segment, Branch child) {
        Branch ids = parent.next.get(segment.asId().shape());
        if (ids == null || !segment.canBecomeId() || segment.idCount() > 0) {
            return false;
        }
        if (child.next.isEmpty()) {
            return segment.word().chars().anyMatch(c -> c >= '0' && c <= '9');
        }
        return ids.next.keySet().containsAll(child.next.keySet())
                && !child.next.keySet().stream().allMatch(Segment::isId);
    }

    private static void mergeIntoId(Branch parent, Segment segment, Branch child) {
        parent.next.remove(segment);
        Branch ids = parent.child(segment.asId().shape());
        if (child.ids.isEmpty()) {
            ids.ids.get(0).add(segment.word(), child.keys);
        } else {
            ids.ids.get(0).absorb(child.ids.get(0));
        }
        ids.absorb(child);
    }

    /** The last resort, for names of noise: what lies deeper than {@code depth} becomes one remainder. */
    private static void truncate(Branch branch, int depth) {
        if (depth > 0) {
            branch.next.values().forEach(child -> truncate(child, depth - 1));
            return;
        }
        Map<Segment, Branch> deeper = Map.copyOf(branch.next);
        branch.next.clear();
        deeper.forEach((segment, child) ->
                flatten(child, branch.child(new Segment(segment.beforeTag(), "", String.valueOf(Shapes.REST)))));
    }

    private static void flatten(Branch branch, Branch into) {
        into.ending.absorb(branch.ending);
        into.example = into.example == null ? branch.example : into.example;
        branch.next.values().forEach(child -> flatten(child, into));
    }

    private static void collect(Branch branch, String shape, List<Spread> ids, List<Family> families) {
        if (branch.example != null) {
            families.add(new Family(shape, ids, branch.ending, branch.example));
        }
        branch.next.forEach(
                (segment, child) -> collect(child, segment.extend(shape), segment.extend(ids, child.ids), families));
    }
}
