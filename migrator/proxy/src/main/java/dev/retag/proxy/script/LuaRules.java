package dev.retag.proxy.script;

import dev.retag.client.names.Key;
import dev.retag.client.names.Mapping;
import dev.retag.client.names.Rule;
import dev.retag.client.names.SlotSet;
import dev.retag.client.names.Slots;
import dev.retag.proxy.route.JobNames;
import dev.retag.proxy.route.Naming;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One job's rules as Lua. Lua's patterns backtrack, so they split a name exactly as the gate protocol defines.
 *
 * @param stem text that is left to the variables of jobs.lua, or empty
 */
record LuaRules(JobNames job, String stem) {
    /** Skips escapes. The patterns were validated when the mapping was made. */
    private static final Pattern PLACEHOLDER = Pattern.compile("\\\\.|<([\\w-]+)(\\*)?(?:%(\\d+))?>");

    private record Gap(String name, boolean open, @Nullable String modulus) {}

    /** Statements for the prelude's {@code locate}, which take the name {@code k} through the job. */
    String lua() {
        StringBuilder lua = new StringBuilder();
        for (String pattern : job.relaxations().patterns()) {
            lua.append("free = free or ask and find(k, " + matcher(pattern) + ") ");
        }
        String mark = quote(job.onTarget() ? Prelude.TARGET : "");
        return lua + "local new " + forward(job.mapping()) + "if new then "
                + unlessSwitched(job.switched(), "return k, on, new, " + mark + ", true, free")
                + " k, on, moves = new, " + mark + ", true end ";
    }

    /** The literal text, with a variable wherever the stem stands. */
    private String spelled(String literal, String variable, UnaryOperator<String> escape) {
        return Stream.of(stem.isEmpty() ? new String[] {literal} : literal.split(Pattern.quote(stem), -1))
                .map(escape)
                .map(LuaRules::quote)
                .collect(Collectors.joining(" .. " + variable + " .. "));
    }

    private static String unlessSwitched(SlotSet switched, String statement) {
        if (switched.size() == Slots.COUNT) {
            return "";
        }
        StringBuilder slots = new StringBuilder();
        for (int slot = 0; slot < Slots.COUNT && !switched.isEmpty(); slot += 4) {
            int first = slot;
            slots.append((char) ('A'
                    + IntStream.range(0, 4)
                            .filter(i -> switched.contains(first + i))
                            .map(i -> 1 << i)
                            .sum()));
        }
        return switched.isEmpty()
                ? "do " + statement + " end"
                : "local slot = bucket(tag(new), 16384) if bit.band(string.byte('" + slots
                        + "', math.floor(slot / 4) + 1) - 65, bit.lshift(1, slot % 4)) == 0 then " + statement + " end";
    }

    /** Statements that set {@code new} to the new name of {@code k}, if it has one. */
    private String forward(Mapping mapping) {
        StringBuilder lua = new StringBuilder("repeat ");
        for (String keep : mapping.keep()) {
            lua.append("if find(k, " + matcher(keep) + ") then break end ");
        }
        for (Rule rule : mapping.rules()) {
            List<String> parts = gaps(rule.from()).stream().map(Gap::name).toList();
            String captures = IntStream.range(0, Math.max(1, parts.size()))
                    .mapToObj(i -> "p" + i)
                    .collect(Collectors.joining(", "));
            lua.append("do local " + captures + " = match(k, " + matcher(rule.from()) + ") if p0 then new = ")
                    .append(filler(rule.to(), parts))
                    .append(" break end end ");
        }
        return lua.append("until true ").toString();
    }

    private String matcher(String pattern) {
        List<String> literals = literals(pattern);
        List<Gap> gaps = gaps(pattern);
        StringBuilder lua = new StringBuilder("'^");
        for (int i = 0; i < literals.size(); i++) {
            String quoted = spelled(
                    literals.get(i),
                    "e",
                    text -> text.replaceAll("[\\^$()%.\\[\\]*+\\-?]", "%$0").replace("\0", "%z"));
            lua.append(quoted, 1, quoted.length() - 1);
            lua.append(i == gaps.size() ? "$'" : gaps.get(i).open() ? "(.*)" : "([^:][^:]-)");
        }
        return lua.toString();
    }

    private String filler(String pattern, List<String> parts) {
        List<String> literals = literals(pattern);
        List<Gap> gaps = gaps(pattern);
        StringBuilder lua = new StringBuilder(spelled(literals.get(0), "s", text -> text));
        for (int i = 0; i < gaps.size(); i++) {
            String part = "p" + parts.indexOf(gaps.get(i).name());
            String modulus = gaps.get(i).modulus();
            lua.append(" .. " + (modulus == null ? part : "bucket(" + part + ", " + modulus + ")") + " .. "
                    + spelled(literals.get(i + 1), "s", text -> text));
        }
        return lua.toString();
    }

    private static List<Gap> gaps(String pattern) {
        return PLACEHOLDER
                .matcher(pattern)
                .results()
                .filter(found -> found.group(1) != null)
                .map(found -> new Gap(found.group(1), found.group(2) != null, found.group(3)))
                .toList();
    }

    /** The text around the placeholders. Printed keys have the same escapes as patterns, but for the angle bracket. */
    private static List<String> literals(String pattern) {
        List<String> literals = new ArrayList<>();
        StringBuilder literal = new StringBuilder();
        int at = 0;
        for (Matcher found = PLACEHOLDER.matcher(pattern); found.find(); at = found.end()) {
            literal.append(pattern, at, found.start());
            if (found.group(1) == null) {
                literal.append(found.group().equals("\\<") ? "<" : found.group());
            } else {
                literals.add(Naming.text(Key.parse(literal.toString())));
                literal.setLength(0);
            }
        }
        literals.add(Naming.text(Key.parse(literal + pattern.substring(at))));
        return literals;
    }

    static String quote(String text) {
        StringBuilder lua = new StringBuilder("'");
        text.chars()
                .forEach(c -> lua.append(
                        c < ' ' || c > '~' || c == '\'' || c == '\\'
                                ? String.format(Locale.ROOT, "\\%03d", c)
                                : Character.toString(c)));
        return lua.append('\'').toString();
    }
}
