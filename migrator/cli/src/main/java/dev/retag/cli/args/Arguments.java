package dev.retag.cli.args;

import dev.retag.engine.RetagException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A command with its operands and options, from the command line and the environment, all checked. */
public final class Arguments {
    /** An option's values, and whether they were typed or came from its variable. */
    record Given(List<String> values, boolean typed) {}

    private final Verb verb;
    private final List<String> operands;
    private final Map<Flag, Given> options;
    private final Map<String, String> env;

    Arguments(Verb verb, List<String> operands, Map<Flag, Given> options, Map<String, String> env) {
        this.verb = verb;
        this.operands = operands;
        this.options = options;
        this.env = env;
    }

    public Verb verb() {
        return verb;
    }

    public List<String> operands() {
        return operands;
    }

    /** Whether the first operand is there and names a plan file. */
    public boolean hasPlan() {
        return verb.operands.isPlan() && !operands.isEmpty();
    }

    /** A variable that is not an option, such as a password. Empty counts as unset. */
    public @Nullable String variable(String name) {
        String value = env.get(name);
        return value == null || value.isEmpty() ? null : value;
    }

    /** Whether the option is given; a switch that its variable turns off is not. */
    public boolean has(Flag flag) {
        return options.containsKey(flag);
    }

    /** Whether the option stands on the command line. */
    public boolean typed(Flag flag) {
        Given given = options.get(flag);
        return given != null && given.typed();
    }

    /** The option as the user gave it: its flag or its variable. */
    public String source(Flag flag) {
        return has(flag) && !typed(flag) ? flag.variable() : flag.toString();
    }

    public List<String> texts(Flag flag) {
        Given given = options.get(flag);
        return given == null ? List.of() : given.values();
    }

    /** The last value given. */
    public @Nullable String text(Flag flag) {
        List<String> values = texts(flag);
        return values.isEmpty() ? null : values.get(values.size() - 1);
    }

    public String required(Flag flag) {
        String text = text(flag);
        if (text == null) {
            throw RetagException.usage(verb + " needs " + flag.synopsis() + ". " + flag.help);
        }
        return text;
    }

    public boolean is(Flag flag, String choice) {
        return choice.equals(text(flag));
    }

    public @Nullable Path path(Flag flag) {
        String text = text(flag);
        return text == null ? null : Path.of(text);
    }

    public @Nullable Duration duration(Flag flag) {
        String text = text(flag);
        return text == null ? null : Kind.duration(text);
    }

    /** 0 when not given. */
    public int number(Flag flag) {
        return Math.toIntExact(Kind.whole(orZero(flag)));
    }

    /** 0 when not given. */
    public long bytes(Flag flag) {
        return Kind.bytes(orZero(flag));
    }

    /** 0 when not given. */
    public double ratio(Flag flag) {
        return Double.parseDouble(orZero(flag));
    }

    /** The failure for a value that only its user can judge. */
    public RetagException invalid(Flag flag, String wanted) {
        return Mistakes.badValue(source(flag), wanted, required(flag));
    }

    private String orZero(Flag flag) {
        return Objects.requireNonNullElse(text(flag), "0");
    }
}
