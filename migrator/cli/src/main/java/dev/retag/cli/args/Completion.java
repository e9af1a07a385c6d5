package dev.retag.cli.args;

import com.samskivert.mustache.Mustache;
import dev.retag.cli.text.Shell;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.Reader;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Completion scripts for bash and zsh. */
public final class Completion {
    private static final List<String> SHELLS = List.of("bash", "zsh");

    private Completion() {}

    public static String script(String shell) {
        if (!SHELLS.contains(shell)) {
            throw Mistakes.badValue("completion", String.join(" or ", SHELLS), shell);
        }
        Map<String, Object> model = Map.of(
                "verbs", Arrays.stream(Verb.values()).map(Completion::model).toList(),
                "flags", Arrays.stream(Flag.values()).map(Completion::model).toList());
        String template = "completion." + shell + ".mustache";
        try (Reader source = new InputStreamReader(
                Objects.requireNonNull(Completion.class.getResourceAsStream(template)), StandardCharsets.UTF_8)) {
            return Mustache.compiler()
                    .escapeHTML(false)
                    .emptyStringIsFalse(true)
                    .compile(source)
                    .execute(model);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static Map<String, Object> model(Verb verb) {
        return Map.of(
                "name", verb.toString(),
                "described", Shell.quote(verb + ":" + verb.summary),
                "plan", verb.operands.isPlan(),
                "words", verb == Verb.COMPLETION ? String.join(" ", SHELLS) : "",
                "flags", verb.flags().stream().map(Completion::model).toList());
    }

    private static Map<String, Object> model(Flag flag) {
        String choices = String.join(" ", flag.choices());
        String action = flag.kind == Kind.FILE ? "_files" : choices.isEmpty() ? " " : "(" + choices + ")";
        String zsh = (flag.kind == Kind.TEXTS ? "*" : "") + flag + "[" + zshEscaped(flag.help) + "]"
                + (flag.kind == Kind.SWITCH ? "" : ":" + zshEscaped(flag.placeholder) + ":" + action);
        return Map.of(
                "name",
                flag.toString(),
                "file",
                flag.kind == Kind.FILE,
                "choices",
                choices,
                "free",
                flag.kind != Kind.SWITCH && flag.kind != Kind.FILE && choices.isEmpty(),
                "zsh",
                Shell.quote(zsh));
    }

    private static String zshEscaped(String text) {
        return text.replaceAll("[\\[\\]:]", "\\\\$0");
    }
}
