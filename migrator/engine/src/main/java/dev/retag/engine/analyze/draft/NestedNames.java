package dev.retag.engine.analyze.draft;

import dev.retag.client.names.Key;
import dev.retag.engine.analyze.draft.family.Family;
import dev.retag.engine.analyze.draft.family.FamilyTree;
import dev.retag.engine.analyze.draft.family.Shapes;
import dev.retag.redis.split.KeyUse;
import dev.retag.redis.split.Tie;
import dev.retag.redis.traffic.KeyedOperation;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Finds the families whose names hold the whole name of another key, as {@code {t}:tags:HASH} holds {@code {t}:tags}.
 * Libraries name the parts of one object that way, so a draft parts them only if traffic shows them used apart.
 */
final class NestedNames {
    private static final int MAX_PREFIXES = 8;
    private static final int MAX_SUFFIXES = 32;

    /** How Redisson ends the name of a multimap's values. Those can be read alone, and are written with the multimap. */
    private static final Pattern HASHED = Pattern.compile("(?s).*:[A-Za-z0-9+/]{22}");

    private NestedNames() {}

    /** @param families the application's own, by shape */
    static List<Use> of(TagProfile profile, Map<String, Family> families) {
        List<Use> nested = new ArrayList<>();
        for (Family outer : families.values()) {
            List<String> ids = profile.read(outer.example()).ids();
            for (Key name : innerNames(outer.example())) {
                FamilyTree.Member member = profile.read(name);
                Family inner = families.get(member.shape());
                if (inner != null
                        && !inner.shape().equals(outer.shape())
                        && ids.containsAll(member.ids())
                        && !isMereTag(inner)
                        && !areSeenApart(profile, outer, inner)) {
                    List<KeyUse> both = Stream.of(name, outer.example())
                            .map(key -> new KeyUse(key, Tie.UNKNOWN, true))
                            .toList();
                    nested.add(new Use(
                            KeyedOperation.of("nested names", both),
                            List.of(inner.display(profile.tag()), outer.display(profile.tag())),
                            0,
                            Set.of(),
                            false));
                }
            }
        }
        return nested;
    }

    /** Every name in a tag holds the bare tag, which says nothing unless that key is a hash, as a multimap is. */
    private static boolean isMereTag(Family family) {
        return family.shape().length() == 1 && !family.tally().types().contains("hash");
    }

    /** An operation that uses them together ties them by itself. */
    private static boolean areSeenApart(TagProfile profile, Family outer, Family inner) {
        return profile.isInUse(outer)
                && profile.isInUse(inner)
                && !HASHED.matcher(Shapes.text(outer.example())).matches();
    }

    /** The parts of a name that hold its tag, and start and end between words. */
    private static List<Key> innerNames(Key key) {
        String name = Shapes.text(key);
        int open = name.indexOf('{');
        int close = name.indexOf('}', open) + 1;
        if (open < 0 || close == 0) {
            return List.of();
        }
        int[] ends = IntStream.rangeClosed(close, name.length())
                .filter(at -> at == name.length()
                        || at == close
                        || (!isInWord(name.charAt(at)) && isInWord(name.charAt(at - 1))))
                .limit(MAX_SUFFIXES)
                .toArray();
        return IntStream.rangeClosed(0, open)
                .filter(at -> at == 0 || at == open || name.charAt(at - 1) == ':')
                .limit(MAX_PREFIXES)
                .boxed()
                .flatMap(start -> IntStream.of(ends).mapToObj(end -> Key.of(Shapes.bytes(name.substring(start, end)))))
                .toList();
    }

    private static boolean isInWord(char c) {
        return Character.isLetterOrDigit(c);
    }
}
