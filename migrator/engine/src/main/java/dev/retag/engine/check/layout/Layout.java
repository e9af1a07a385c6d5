package dev.retag.engine.check.layout;

import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** How one library names its keys. Names are {@linkplain Template templates}; {@link Layouts} is the table. */
public final class Layout {
    /** What a draft can do with the library's keys. */
    public enum Split {
        /** All of a unit's keys must share a slot, and a unit is the whole library. */
        NEVER,
        /** Each unit is a queue, and can have a tag of its own. */
        BY_QUEUE,
        /** Each unit is an object of the application's, which its companion keys must follow. */
        WITH_COMPANIONS,
        /** The keys can only lose their tag: the library then sends each to its own slot. */
        UNTAGGED,
        /** Entities can move by their id, and the indexes stay together. It also works with no tag at all. */
        BY_ENTITY,
        /** Each unit's keys must share a slot, and a draft finds that from their names. */
        BY_NAME;

        /** Whether the library's keys are drafted for as such, and not as the application's own. */
        public boolean ownsKeys() {
            return this != WITH_COMPANIONS && this != BY_NAME;
        }
    }

    /** A key of a type, written "TEMPLATE TYPE", or "TEMPLATE hash FIELD". With no type, the name is proof enough. */
    record Sign(Template name, String type, String field) {
        static Sign parse(String text) {
            String[] words = (text.strip() + "  ").split(" ", -1);
            return new Sign(new Template(words[0]), words[1], words[2]);
        }
    }

    private final String library;
    private final Split split;
    private final String reason;
    List<Sign> anchors = List.of();
    List<List<Sign>> proofs = List.of(List.of());
    List<Template> together = List.of();
    List<Template> owned = List.of(new Template("$*"));
    List<Template> free = List.of();
    Pattern units = Pattern.compile(".*", Pattern.DOTALL);

    /** @param reason completes "LIBRARY ...", and says what it uses together */
    Layout(String library, Split split, String reason) {
        this.library = library;
        this.split = split;
        this.reason = reason;
    }

    /** Any of these names, between commas, makes its unit a candidate. */
    Layout seenBy(String signs) {
        anchors = signs(signs, ",");
        return this;
    }

    /** One of these, between commas, must exist as well. Signs joined by {@code &} count only together. */
    Layout provedBy(String signs) {
        proofs = Stream.of(signs.split(",", -1)).map(all -> signs(all, "&")).toList();
        return this;
    }

    /** The names, between spaces, that must share a slot. Each with an id stands for two of them. */
    Layout usesTogether(String names) {
        together = templates(names);
        return this;
    }

    /** The names that are the library's, where its prefix may be the application's too. Else all under the unit are. */
    Layout owns(String names) {
        owned = templates(names);
        return this;
    }

    /** The names among those that the library uses one at a time, so that they can be split like any others. */
    Layout except(String names) {
        free = templates(names);
        return this;
    }

    Layout onlyForUnits(String regex) {
        units = Pattern.compile(regex, Pattern.DOTALL);
        return this;
    }

    private static List<Sign> signs(String text, String separator) {
        return Stream.of(text.split(separator, -1)).map(Sign::parse).toList();
    }

    private static List<Template> templates(String names) {
        return Stream.of(names.split(" ", -1)).map(Template::new).toList();
    }

    public String library() {
        return library;
    }

    public Split split() {
        return split;
    }

    /** A sentence without its full stop. */
    public String reason() {
        return library + " " + reason;
    }
}
