package dev.retag.cli.args;

import dev.retag.cli.args.Arguments.Given;
import dev.retag.engine.RetagException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.commons.cli.CommandLine;
import org.apache.commons.cli.DefaultParser;
import org.apache.commons.cli.MissingArgumentException;
import org.apache.commons.cli.Option;
import org.apache.commons.cli.Options;
import org.apache.commons.cli.ParseException;
import org.apache.commons.cli.UnrecognizedOptionException;
import org.jspecify.annotations.Nullable;

/** Reads a command line and the environment against the tables in {@link Verb} and {@link Flag}. */
public final class Parser {
    static final String PLAN_VARIABLE = "RETAG_PLAN";

    private final Map<String, Flag> flags = new HashMap<>();
    private final Map<String, String> env;
    private final CommandLine line;

    public Parser(List<String> words, Map<String, String> env) {
        this.env = env;
        for (Flag flag : Flag.values()) {
            flags.put(flag.toString().substring(2), flag);
        }
        flags.put("target-key", Flag.TARGET_CERT_KEY);
        line = split(words);
    }

    /** Whether JSON is asked for, told without parsing, so that a mistake on the line is reported as JSON too. */
    public static boolean asksForJson(List<String> words, Map<String, String> env) {
        return beforeDashes(words).contains(Flag.JSON.toString())
                || Kind.isOn(env.getOrDefault(Flag.JSON.variable(), ""));
    }

    /** The same for the form of the logs. */
    public static boolean asksForJsonLogs(List<String> words, Map<String, String> env) {
        List<String> options = beforeDashes(words);
        return options.contains(Flag.LOG_FORMAT + "=json")
                || Collections.indexOfSubList(options, List.of(Flag.LOG_FORMAT.toString(), "json")) >= 0
                || env.getOrDefault(Flag.LOG_FORMAT.variable(), "").strip().equals("json");
    }

    public boolean asksForVersion() {
        return line.hasOption("version");
    }

    /** The help page, if one is asked for. */
    public @Nullable String help() {
        List<String> words = line.getArgList();
        if (!words.isEmpty() && words.get(0).equals("help")) {
            return words.size() == 1 ? Help.overview() : Help.of(verb(words.get(1)));
        }
        if (line.hasOption("help")) {
            return words.isEmpty() ? Help.overview() : Help.of(verb(words.get(0)));
        }
        return null;
    }

    public Arguments arguments() {
        List<String> words = line.getArgList();
        if (words.isEmpty()) {
            throw RetagException.usage("Name a command.\n\n" + Help.overview().stripTrailing());
        }
        Verb verb = verb(words.get(0));
        Map<Flag, Given> options = typedOptions(verb);
        addVariables(verb, options);
        settleContradictions(options);
        Arguments arguments = new Arguments(verb, operands(verb, words.subList(1, words.size())), options, env);
        options.forEach((flag, given) -> given.values().forEach(value -> check(flag, arguments.source(flag), value)));
        return arguments;
    }

    private CommandLine split(List<String> words) {
        Options options = new Options().addOption(null, "version", false, null);
        flags.forEach((name, flag) ->
                options.addOption(flag == Flag.HELP ? "h" : null, name, flag.kind != Kind.SWITCH, null));
        DefaultParser parser = DefaultParser.builder()
                .setAllowPartialMatching(false)
                .setStripLeadingAndTrailingQuotes(false)
                .get();
        try {
            return parser.parse(options, words.toArray(new String[0]));
        } catch (UnrecognizedOptionException e) {
            throw Mistakes.unknownOption(e.getOption());
        } catch (MissingArgumentException e) {
            Flag flag = flag(e.getOption());
            throw RetagException.usage(flag + " needs a value: " + flag.synopsis() + ". " + flag.help);
        } catch (ParseException e) {
            throw RetagException.usage("The command line cannot be read. See retag --help.");
        }
    }

    private Flag flag(Option option) {
        return flags.getOrDefault(option.getLongOpt(), Flag.HELP);
    }

    private static Verb verb(String word) {
        for (Verb verb : Verb.values()) {
            if (verb.toString().equals(word)) {
                return verb;
            }
        }
        throw Mistakes.unknownCommand(word);
    }

    private Map<Flag, Given> typedOptions(Verb verb) {
        Map<Flag, Given> options = new EnumMap<>(Flag.class);
        for (Option option : line.getOptions()) {
            Flag flag = flag(option);
            // redis-cli calls the private key --key. Only resolve has another use for that name.
            if (flag == Flag.KEY && !verb.own.contains(Flag.KEY) && verb.flags().contains(Flag.CERT_KEY)) {
                flag = Flag.CERT_KEY;
            }
            // slot needs no cluster, but a wrapper script may name one to every command.
            if (verb == Verb.SLOT && Group.CONNECTION.flags().contains(flag)) {
                continue;
            }
            if (!verb.flags().contains(flag)) {
                throw Mistakes.misplaced(flag, verb);
            }
            options.computeIfAbsent(flag, unused -> new Given(new ArrayList<>(), true))
                    .values()
                    .addAll(option.getValuesList());
        }
        return options;
    }

    private void addVariables(Verb verb, Map<Flag, Given> options) {
        for (Flag flag : verb.flags()) {
            // A value made from a file, as Kubernetes secrets often are, ends in a line break.
            String value = env.getOrDefault(flag.variable(), "").strip();
            if (value.isEmpty() || options.containsKey(flag)) {
                continue;
            }
            check(flag, flag.variable(), value);
            if (flag.kind != Kind.SWITCH || Kind.isOn(value)) {
                options.put(flag, new Given(List.of(value), false));
            }
        }
    }

    /** A typed option silences a variable that contradicts it. Two of equal rank are a mistake. */
    private static void settleContradictions(Map<Flag, Given> options) {
        for (Flag one : Flag.values()) {
            for (Flag other : one.excludes()) {
                Given first = options.get(one);
                Given second = options.get(other);
                if (first == null || second == null) {
                    continue;
                }
                if (first.typed() == second.typed()) {
                    String both = first.typed() ? one + " and " + other : one.variable() + " and " + other.variable();
                    throw RetagException.usage(both + " contradict each other. Give one of them.");
                }
                options.remove(first.typed() ? other : one);
            }
        }
    }

    private static void check(Flag flag, String source, String value) {
        requireDecoded(source, value);
        if (flag.kind == Kind.CHOICE && !flag.choices().contains(value)) {
            throw Mistakes.badValue(source, String.join(" or ", flag.choices()), value);
        }
        if (!flag.kind.accepts(value)) {
            throw Mistakes.badValue(source, flag.kind.wanted, value);
        }
    }

    private List<String> operands(Verb verb, List<String> typed) {
        String plan = env.getOrDefault(PLAN_VARIABLE, "").strip();
        List<String> operands = typed.isEmpty() && verb.operands.isPlan() && !plan.isEmpty() ? List.of(plan) : typed;
        for (String operand : operands) {
            requireDecoded("An argument", operand);
            if (verb != Verb.SLOT && operand.contains("://")) {
                throw RetagException.usage("A URL needs its option: write --url before it.");
            }
        }
        if (operands.size() < verb.operands.least) {
            throw RetagException.usage(
                    verb + " needs " + (verb.operands.isPlan() ? "a plan file" : verb.operands.synopsis)
                            + ". For example: " + verb.examples().get(0));
        }
        if (operands.size() > verb.operands.most) {
            throw Mistakes.surplus(verb, operands.get(verb.operands.most));
        }
        return operands;
    }

    /** The JVM replaces bytes that the locale cannot decode. Going on would name another key or file. */
    private static void requireDecoded(String source, String value) {
        if (value.indexOf('\uFFFD') >= 0) {
            throw RetagException.usage(source + " holds bytes that this locale cannot read."
                    + " Set LC_ALL=C.UTF-8, or in a key name write each such byte as \\xNN.");
        }
    }

    private static List<String> beforeDashes(List<String> words) {
        return words.contains("--") ? words.subList(0, words.indexOf("--")) : words;
    }
}
