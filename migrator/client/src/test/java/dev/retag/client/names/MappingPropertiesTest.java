package dev.retag.client.names;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

/** Random patterns over a tiny alphabet, where separators turn up inside parts all the time. */
class MappingPropertiesTest {
    private static final String ALPHABET = "a-:-\u00ff";

    /** A {@code from} pattern, with the regular expression that defines its meaning. */
    private record Source(List<String> literals, int open) {
        static Source random(Random random) {
            int parts = random.nextInt(5);
            List<String> literals = IntStream.rangeClosed(0, parts)
                    .mapToObj(i -> text(random, ALPHABET, parts > 0 && (i == 0 || i == parts) ? 0 : 1, 2))
                    .toList();
            return new Source(literals, random.nextInt(parts + 1) - 1);
        }

        int parts() {
            return literals.size() - 1;
        }

        String pattern() {
            StringBuilder pattern =
                    new StringBuilder(KeyPattern.escape(key(literals.get(0)).bytes()));
            for (int i = 0; i < parts(); i++) {
                pattern.append("<p" + i + (i == open ? "*>" : ">"));
                pattern.append(KeyPattern.escape(key(literals.get(i + 1)).bytes()));
            }
            return pattern.toString();
        }

        Pattern regex() {
            StringBuilder regex = new StringBuilder(Pattern.quote(literals.get(0)));
            for (int i = 0; i < parts(); i++) {
                regex.append(i == open ? "(.*)" : "([^:]+?)").append(Pattern.quote(literals.get(i + 1)));
            }
            return Pattern.compile(regex.toString(), Pattern.DOTALL);
        }

        /** A name that matches, or with {@code colons} one that may only look as if it did. */
        String name(Random random, boolean colons) {
            StringBuilder name = new StringBuilder(literals.get(0));
            for (int i = 0; i < parts(); i++) {
                name.append(i == open || colons ? text(random, ALPHABET, 0, 4) : text(random, "a-\u00ff", 1, 3));
                name.append(literals.get(i + 1));
            }
            return name.toString();
        }

        /** Every part once in any order, and up to two more as a repeat or a bucket. */
        String target(Random random, String separator) {
            List<String> pieces = new ArrayList<>();
            IntStream.range(0, parts()).forEach(i -> pieces.add("<p" + i + ">"));
            for (int extra = parts() == 0 ? 0 : random.nextInt(3); extra > 0; extra--) {
                pieces.add("<p" + random.nextInt(parts()) + (random.nextBoolean() ? "%12>" : ">"));
            }
            Collections.shuffle(pieces, random);
            return "new" + String.join(separator, pieces);
        }

        Mapping to(String target) {
            return Mapping.of(List.of(), List.of(new Rule(pattern(), target)));
        }
    }

    private static String text(Random random, String alphabet, int shortest, int longest) {
        return random.ints(random.nextInt(shortest, longest + 1), 0, alphabet.length())
                .mapToObj(i -> alphabet.substring(i, i + 1))
                .collect(Collectors.joining());
    }

    private static Key key(String latin1) {
        return Key.of(latin1.getBytes(ISO_8859_1));
    }

    @Property(seed = "3", tries = 2000)
    void everyNameIsSplitAsABacktrackingMatcherSplitsIt(@ForAll Random random) {
        Source source = Source.random(random);
        Pattern reference = source.regex();
        List<Integer> parts = IntStream.range(0, source.parts()).boxed().toList();
        Mapping mapping = source.to(parts.stream().map(i -> "<p" + i + ">").collect(Collectors.joining("|", "=", "")));

        for (int i = 0; i < 30; i++) {
            String name = i % 3 == 0 ? text(random, ALPHABET, 0, 9) : source.name(random, i % 3 == 1);
            Matcher split = reference.matcher(name);
            Key expected = split.matches()
                    ? key(parts.stream().map(part -> split.group(part + 1)).collect(Collectors.joining("|", "=", "")))
                    : null;

            assertThat(mapping.forward(key(name))).as("%s on %s", mapping, name).isEqualTo(expected);
            assertThat(mapping.ruleOf(key(name))).isEqualTo(expected == null ? Mapping.UNMATCHED : 0);
        }
    }

    @Property(seed = "4", tries = 1000)
    void everyKeyComesBackIfItsPartsAreSetApart(@ForAll Random random) {
        Source source = Source.random(random);
        Mapping mapping = source.to(source.target(random, random.nextBoolean() ? "|" : ":|"));

        for (int i = 0; i < 10; i++) {
            Key key = key(source.name(random, false));
            Key renamed = mapping.forward(key);

            assertThat(mapping.back(renamed)).as("%s", mapping).isEqualTo(key);
            assertThat(mapping.targets().get(0).matches(renamed)).isTrue();
        }
    }

    @Property(seed = "5", tries = 500)
    void noTwoKeysWithOneNewNameBothComeBack(@ForAll Random random) {
        Source source = Source.random(random);
        Mapping mapping = source.to(source.target(random, "-"));
        Map<Key, Key> owners = new HashMap<>();

        for (int i = 0; i < 40; i++) {
            Key old = key(source.name(random, false));
            Key renamed = mapping.forward(old);
            Key back = mapping.back(renamed);

            assertThat(mapping.mapsBack(old, renamed)).as("%s", mapping).isEqualTo(old.equals(back));
            assertThat(mapping.forward(back)).as("%s", mapping).isEqualTo(renamed);
            assertThat(owners.computeIfAbsent(renamed, same -> back)).isEqualTo(back);
        }
    }

    @Property(seed = "7", tries = 3000)
    void whatThePatternsProveIsWhatUndoingANameShows(@ForAll Random random) {
        Source source = Source.random(random);
        List<Rule> rules = IntStream.range(0, random.nextInt(1, 4))
                .mapToObj(rule -> new Rule(
                        rule + source.pattern(),
                        text(random, "a-", 0, 2)
                                + source.target(random, text(random, "a-::", 1, 2))
                                        .substring(3)))
                .filter(rule -> !rule.to().isEmpty())
                .toList();
        Mapping mapping = Mapping.of(List.of(), rules);

        for (Rule rule : rules) {
            for (int i = 0; i < 10; i++) {
                Key old = key(rule.from().charAt(0) + source.name(random, false));
                Key renamed = mapping.forward(old);

                assertThat(mapping.mapsBack(old, renamed))
                        .as("%s on %s", mapping, old)
                        .isEqualTo(old.equals(mapping.back(renamed)));
            }
        }
    }

    @Example
    void aKeyThatWouldLandAmongRetagsOwnDoesNotMapBack() {
        Mapping mapping = Mapping.of(List.of(), List.of(new Rule("old:<rest*>", "<rest*>")));

        assertThat(mapping.mapsBack(key("old:x"), key("x"))).isTrue();
        assertThat(mapping.mapsBack(key("old:retag:x"), key("retag:x"))).isFalse();
    }

    @Property(seed = "6", tries = 200)
    void anEscapedNameMatchesItself(@ForAll byte[] name) {
        Mapping mapping = Mapping.of(List.of(), List.of(new Rule("x" + KeyPattern.escape(name), "y")));

        assertThat(mapping.back(Key.of("y"))).isEqualTo(key("x" + new String(name, ISO_8859_1)));
    }
}
