package dev.retag.redis.traffic;

import dev.retag.client.names.Key;
import dev.retag.redis.split.KeyUse;
import dev.retag.redis.split.Splitting;
import dev.retag.redis.split.Tie;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;

/**
 * One command, transaction or script with its keys. It is held apart from any plan, so that it can be judged by each.
 *
 * @param command such as "MSET", "MULTI HGET LLEN" or "EVALSHA 1b936e3f"; never an argument
 * @param calls the commands that its scripts call, such as "HSET INCR"
 * @param firstLine of its script, from {@link #firstLineOf}; else empty
 * @param hidesKeys whether its script may use keys that are not listed here
 */
public record KeyedOperation(
        String command, List<Operand> operands, String calls, String firstLine, boolean hidesKeys) {
    private static final int LONGEST_LINE = 120;

    /** A command's name in a call, which is shown, or any other string or long number, which may be a value. */
    private static final Pattern LITERAL =
            Pattern.compile("(call\\s*+\\(\\s*+['\"][\\w.]++['\"])|--.*+|'[^']*+'?|\"[^\"]*+\"?|\\[=*+\\[.*+|\\d{4,}+");

    /** @param nested from 1, the command inside MULTI that needs it in one tag with its other keys; else 0 */
    public record Operand(KeyUse use, int nested) {
        public Key key() {
            return use.key();
        }

        Operand withKey(Key key) {
            return new Operand(new KeyUse(key, use.tie(), use.writes()), nested);
        }
    }

    public KeyedOperation {
        operands = List.copyOf(operands);
    }

    /** One that runs no script. */
    public static KeyedOperation of(String command, List<KeyUse> uses) {
        return new KeyedOperation(command, alone(uses), "", "", false);
    }

    /** The keys of a command outside a transaction, or of a WATCH. */
    public static List<Operand> alone(List<KeyUse> uses) {
        return uses.stream().map(use -> new Operand(use, 0)).toList();
    }

    /** The keys of the command at this place, from 1, in a transaction. */
    public static List<Operand> inTransaction(List<KeyUse> uses, Splitting splitting, int place) {
        int nested = splitting.isTagByTag() || uses.size() < 2 ? 0 : place;
        return uses.stream()
                .map(use -> new Operand(new KeyUse(use.key(), Tie.NONE, use.writes()), nested))
                .toList();
    }

    /** The first line of code, without its comment and its literals. The source has one character for each byte. */
    public static String firstLineOf(String source) {
        String line = source.lines()
                .map(String::strip)
                .filter(each -> !each.isEmpty() && !each.startsWith("--") && !each.startsWith("#!"))
                .findFirst()
                .orElse("");
        String masked = LITERAL.matcher(line.substring(0, Math.min(line.length(), LONGEST_LINE)))
                .replaceAll(
                        found -> found.group(1) != null ? "$1" : found.group().startsWith("--") ? "" : "...");
        return masked.strip().replaceAll("[^ -~]", "?");
    }

    /** Distinct, in order of first use. */
    public List<Key> keys() {
        return operands.stream().map(Operand::key).distinct().toList();
    }

    /** @param home equal for keys that will share a tag */
    public List<KeyUse> uses(Function<Key, ?> home) {
        Map<Integer, Set<Object>> homes = new HashMap<>();
        for (Operand operand : operands) {
            if (operand.nested > 0) {
                homes.computeIfAbsent(operand.nested, unused -> new HashSet<>()).add(home.apply(operand.key()));
            }
        }
        return operands.stream()
                .map(operand -> homes.getOrDefault(operand.nested, Set.of()).size() > 1
                        ? new KeyUse(operand.key(), Tie.NESTED, operand.use.writes())
                        : operand.use)
                .toList();
    }

    /** Whether it is known how each key is used, which for a script takes its text. */
    public boolean isUnderstood() {
        return operands.stream().noneMatch(operand -> operand.use.tie() == Tie.UNKNOWN);
    }

    /** The same with only these keys. */
    public KeyedOperation only(Predicate<Key> wanted) {
        return with(
                operands.stream().filter(operand -> wanted.test(operand.key())).toList());
    }

    public KeyedOperation renamed(UnaryOperator<Key> name) {
        return with(operands.stream()
                .map(operand -> operand.withKey(name.apply(operand.key())))
                .toList());
    }

    KeyedOperation with(List<Operand> others) {
        return new KeyedOperation(command, others, calls, firstLine, hidesKeys);
    }
}
