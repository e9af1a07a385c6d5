package dev.retag.engine.analyze.draft;

import dev.retag.client.names.Key;
import dev.retag.client.names.KeyPattern;
import dev.retag.client.names.Mapping;
import dev.retag.client.names.Rule;
import dev.retag.engine.analyze.draft.family.Family;
import dev.retag.engine.analyze.draft.family.Segment;
import dev.retag.engine.analyze.draft.family.Shapes;
import dev.retag.engine.check.layout.Layout;
import dev.retag.engine.check.layout.Libraries;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Redisson puts text before an object's name, or after it, for each helper key, lock and channel, and makes most of
 * them only when it needs them. So a draft is made for the objects, and then extended to any companion.
 */
final class Companions {
    private static final Pattern PREFIX =
            Pattern.compile("(redisson|jcache)_[^:" + Shapes.TAG + "]*+:(?:redisson_[^:" + Shapes.TAG + "]*+:)?");

    private static final String ONE_LEAD = "redisson_<companion>:";
    private static final String REMARK =
            "Redisson's companion keys, locks and channels, also those that it makes later";

    /** Such as "redisson_". Empty where the tag holds no Redisson objects. */
    private final Set<String> prefixes = new TreeSet<>();

    /** What a NameMapper may be putting before every name, as shapes. A transaction's locks have it twice. */
    private final List<String> mapperPrefixes = new ArrayList<>();

    private final Key tag;

    Companions(Key tag, Libraries libraries, List<Family> families) {
        this.tag = tag;
        if (libraries.units().stream().anyMatch(unit -> unit.layout().split() == Layout.Split.WITH_COMPANIONS)) {
            prefixes.add("redisson_");
            families.stream()
                    .map(family -> PREFIX.matcher(family.shape()))
                    .filter(Matcher::lookingAt)
                    .forEach(prefix -> prefixes.add(prefix.group(1) + "_"));
            findMapperPrefixes(families.stream()
                    .map(family -> family.shape().substring(prefixLength(family.shape())))
                    .toList());
        }
    }

    /** The text up to the tag's separator, and up to the next one, where all names start with it. */
    private void findMapperPrefixes(List<String> shapes) {
        String first = shapes.isEmpty() ? "" : shapes.get(0);
        int afterTag = first.indexOf(Shapes.TAG) + 1;
        char separator = Segment.separatorOf(first.substring(afterTag));
        int end = first.startsWith(String.valueOf(separator), afterTag) ? afterTag + 1 : afterTag;
        for (; end > 0 && mapperPrefixes.size() < 2; end = first.indexOf(separator, end) + 1) {
            String prefix = first.substring(0, end);
            if (prefix.chars().noneMatch(c -> c == Shapes.ID || c == Shapes.REST)
                    && shapes.stream().allMatch(shape -> shape.startsWith(prefix))) {
                mapperPrefixes.add(prefix);
            } else {
                return;
            }
        }
    }

    boolean arePresent() {
        return !prefixes.isEmpty();
    }

    /** How many rules each of an object's becomes, at most. */
    int factor() {
        return arePresent() ? 2 * (1 + leads().size() + mapperPrefixes.size()) : 1;
    }

    /** What may stand before an object's name, as patterns. A companion can have its own, as a lock has its channel. */
    private List<String> leads() {
        Stream<String> nested =
                Stream.of("redisson_<companion>:redisson_<inner>:").filter(lead -> arePresent());
        return Stream.concat(nested, prefixes.stream().map(prefix -> prefix + "<companion>:"))
                .toList();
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
        for (String lead : leads()) {
            Commented.items(objects)
                    .forEach(rule -> rules.add(new Commented<>(
                            new Rule(lead + rule.from(), lead + rule.to()),
                            rules.isEmpty() ? List.of(REMARK) : List.of())));
        }
        for (Rule object : Commented.items(objects)) {

            if (object.from().endsWith("<rest*>")) {
                for (String prefix : mapperPrefixes) {
                    String from = Shapes.pattern(prefix, tag) + object.from();
                    // Without its braces, the first prefix leaves the slot to the object's new tag.
                    String to = Shapes.pattern(prefix, KeyPattern.escape(tag.bytes()), -1, "") + object.to();
                    Stream.of(ONE_LEAD, "")
                            .forEach(lead -> rules.add(new Commented<>(new Rule(lead + from, lead + to), List.of())));
                }
            }
        }
        return rules;
    }

    /** For an object that stays, the patterns of those of its companions that the rules would move. */
    List<String> keepsFor(String pattern, Key example, Mapping rules) {
        String name = Shapes.text(example);
        String object = name.substring(prefixLength(name));
        Map<String, String> starts = new LinkedHashMap<>(Map.of("", ""));
        leads().forEach(lead -> starts.put(lead, lead.replaceAll("<\\w+>", "x")));
        for (String prefix : mapperPrefixes) {
            String text = prefix.replace(String.valueOf(Shapes.TAG), "{" + Shapes.text(tag) + "}");
            starts.put(Shapes.pattern(prefix, tag), text);
            starts.put(ONE_LEAD + Shapes.pattern(prefix, tag), "redisson_x:" + text);
        }
        List<String> keeps = new ArrayList<>();
        starts.forEach((start, text) -> {
            if (!start.isEmpty() && rules.forward(Key.of(Shapes.bytes(text + object))) != null) {
                keeps.add(start + pattern);
            }
            if (arePresent()
                    && !pattern.endsWith("<rest*>")
                    && rules.forward(Key.of(Shapes.bytes(text + object + ":x"))) != null) {
                keeps.add(start + pattern + ":<rest*>");
            }
        });
        return keeps;
    }
}
