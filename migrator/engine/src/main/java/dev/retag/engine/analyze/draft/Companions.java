package dev.retag.engine.analyze.draft;

import dev.retag.client.names.Key;
import dev.retag.client.names.Mapping;
import dev.retag.client.names.Rule;
import dev.retag.engine.check.layout.Layout;
import dev.retag.engine.check.layout.Libraries;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Redisson puts text before an object's name, or after it, for each helper key, lock and channel, and makes most of
 * them only when it needs them. So a draft is made for the objects, and then extended to any companion.
 */
final class Companions {
    private static final Pattern PREFIX = Pattern.compile("(redisson|jcache)_[^:" + Shapes.TAG + "]*:");
    private static final String REMARK =
            "Redisson's companion keys, locks and channels, also those that it makes later";

    /** Such as "redisson_". Empty where the tag holds no Redisson objects. */
    private final Set<String> prefixes = new TreeSet<>();

    Companions(Libraries libraries, List<Family> families) {
        if (libraries.units().stream().anyMatch(unit -> unit.layout().split() == Layout.Split.WITH_COMPANIONS)) {
            prefixes.add("redisson_");
            families.stream()
                    .map(family -> PREFIX.matcher(family.shape()))
                    .filter(Matcher::lookingAt)
                    .forEach(prefix -> prefixes.add(prefix.group(1) + "_"));
        }
    }

    boolean arePresent() {
        return !prefixes.isEmpty();
    }

    /** How many rules each of an object's becomes, at most. */
    int factor() {
        return arePresent() ? 2 * (1 + prefixes.size()) : 1;
    }

    /** The length of the text that makes this shape a companion's, or 0. */
    int prefixLength(String shape) {
        Matcher prefix = PREFIX.matcher(shape);
        return arePresent() && prefix.lookingAt() ? prefix.end() : 0;
    }

    /** The stems for an object's name: itself and, if it ends in its id, whatever follows that. */
    List<Cut> withSuffixes(Cut stem) {
        return arePresent() && stem.shape().indexOf(Shapes.REST) < 0
                ? List.of(stem, new Cut(stem.shape() + ":" + Shapes.REST, stem.at()))
                : List.of(stem);
    }

    /** To stand before the objects' own rules, one of which could start with a placeholder. */
    List<Commented<Rule>> rulesFor(List<Commented<Rule>> objects) {
        List<Commented<Rule>> rules = new ArrayList<>();
        for (String prefix : prefixes) {
            String lead = prefix + "<companion>:";
            Commented.items(objects)
                    .forEach(rule -> rules.add(new Commented<>(
                            new Rule(lead + rule.from(), lead + rule.to()),
                            rules.isEmpty() ? List.of(REMARK) : List.of())));
        }
        return rules;
    }

    /** For an object that stays, the patterns of those of its companions that the rules would move. */
    List<String> keepsFor(String pattern, Key example, Mapping rules) {
        String name = Shapes.text(example);
        String object = name.substring(prefixLength(name));
        List<String> keeps = new ArrayList<>();
        for (String prefix : prefixes) {
            if (rules.forward(Key.of(Shapes.bytes(prefix + "x:" + object))) != null) {
                keeps.add(prefix + "<companion>:" + pattern);
            }
        }
        if (arePresent()
                && !pattern.endsWith("<rest*>")
                && rules.forward(Key.of(Shapes.bytes(object + ":redisson_x"))) != null) {
            keeps.add(pattern + ":redisson_<companion>");
        }
        return keeps;
    }
}
