package dev.retag.engine.storednames;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.retag.client.names.Key;
import dev.retag.client.names.KeyPattern;
import dev.retag.client.names.Mapping;
import dev.retag.client.names.Rule;
import java.util.List;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The tags that a plan's rules take keys from. A scan by glob finds more than these. */
public final class SourceTags {
    private static final Pattern ESCAPE = Pattern.compile("\\\\(?:\\\\|x7[bBdD])");

    /** Each with its opening brace, so that a tag such as {retag:x} is not taken for a reserved name. */
    private final List<KeyPattern> tags;

    public SourceTags(Mapping mapping) {
        List<Rule> identities = mapping.rules().stream()
                .map(rule -> Key.of(withPlainBraces(rule.from())).tag())
                .filter(Objects::nonNull)
                .distinct()
                .map(tag -> "{" + new String(tag.bytes(), UTF_8))
                .map(opened -> new Rule(opened, opened))
                .toList();
        this.tags = Mapping.of(List.of(), identities).sources();
    }

    public boolean contain(Key key) {
        Key tag = key.tag();
        if (tag == null) {
            return false;
        }
        byte[] opened = new byte[tag.length() + 1];
        opened[0] = '{';
        System.arraycopy(tag.bytes(), 0, opened, 1, tag.length());
        return tags.stream().anyMatch(pattern -> pattern.matches(Key.of(opened)));
    }

    private static String withPlainBraces(String pattern) {
        return ESCAPE.matcher(pattern)
                .replaceAll(escape -> escape.group().length() == 2
                        ? Matcher.quoteReplacement(escape.group())
                        : Key.parse(escape.group()).toString());
    }
}
