package dev.retag.cli.args;

import dev.retag.cli.text.Text;
import dev.retag.engine.RetagException;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.commons.text.similarity.LevenshteinDistance;

/** What to say about a wrong command line. Nothing that could be a password is repeated. */
final class Mistakes {
    private static final int LONGEST_ECHO = 80;

    private Mistakes() {}

    static RetagException unknownCommand(String word) {
        return RetagException.usage(
                "There is no command " + echo(word) + "." + guess(word, Verb.values()) + " See retag --help.");
    }

    static RetagException unknownOption(String word) {
        // What follows "=", a space or a short option's letter is a value, and could be a password.
        String name = word.startsWith("--") ? word.split("[=\\s]", 2)[0] : word.substring(0, 2);
        if (Arrays.stream(Flag.values()).anyMatch(flag -> flag.toString().equals(name))) {
            return RetagException.usage(
                    word.startsWith(name + "=")
                            ? name + " takes no value."
                            : name + " and its value must be two arguments. Check the quotes around them.");
        }
        String advice = switch (name) {
            case "-a", "--pass", "--password", "--askpass" ->
                " Other users can see a command line: set RETAG_PASSWORD, or use --password-file.";
            case "--target-password" ->
                " Other users can see a command line: set RETAG_TARGET_PASSWORD, or use --target-password-file.";
            case "-p", "-u", "--host", "--port" -> " Name a node with --url redis://HOST:PORT.";
            case "--tls" -> " For TLS, use --url rediss://HOST:PORT.";
            case "--insecure" -> " Certificates are always verified: name the CA with --cacert.";
            case "--dry-run" -> " The dry run is a command: retag plan PLAN.";
            default -> guess(name, Flag.values()) + " See retag COMMAND --help.";
        };
        return RetagException.usage("There is no option " + echo(name) + "." + advice);
    }

    static RetagException misplaced(Flag flag, Verb verb) {
        String users = Arrays.stream(Verb.values())
                .filter(other -> other.flags().contains(flag))
                .map(Verb::toString)
                .collect(Collectors.joining(", "));
        return RetagException.usage(
                verb + " has no option " + flag + ", which belongs to " + users + ". See retag " + verb + " --help.");
    }

    static RetagException surplus(Verb verb, String word) {
        return RetagException.usage(
                "Unexpected argument " + echo(word) + ". The form is: retag " + verb.synopsis() + " [OPTIONS].");
    }

    static RetagException badValue(String source, String wanted, String value) {
        return RetagException.usage(source + " takes " + wanted + ", not " + echo(value) + ".");
    }

    private static String echo(String word) {
        if (word.contains("@") || word.contains("://")) {
            return "(a URL, not shown)";
        }
        return '"'
                + Text.printable(word.length() > LONGEST_ECHO ? word.substring(0, LONGEST_ECHO) + "..." : word)
                + '"';
    }

    /** The nearest known name, if the word is a slip of the finger or a beginning of it. */
    private static String guess(String word, Object[] known) {
        if (word.length() > LONGEST_ECHO) {
            return "";
        }
        List<String> names = Arrays.stream(known).map(Object::toString).toList();
        LevenshteinDistance edits = LevenshteinDistance.getDefaultInstance();
        return names.stream()
                .filter(name ->
                        edits.apply(word, name) <= 2 || (word.replace("-", "").length() > 2 && name.startsWith(word)))
                .min(Comparator.comparing(name -> edits.apply(word, name)))
                .map(name -> " Did you mean " + name + "?")
                .orElse("");
    }
}
