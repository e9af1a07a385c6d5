package dev.retag.proxy.script;

import static java.util.Objects.requireNonNullElse;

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
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A plan's rules as Lua. Lua's patterns backtrack, so they split a name exactly as the gate protocol defines. */
final class LuaRules {
    /** Skips escapes. The patterns were validated when the mapping was made. */
    private static final Pattern PLACEHOLDER = Pattern.compile("\\\\.|<([\\w-]+)(\\*)?(?:%(\\d+))?>");

    private record Gap(String name, boolean open, @Nullable String modulus) {}

    private LuaRules() {}

    /** The body of the prelude's {@code locate}: each job in turn, skipped for a name with another tag than its own. */
    static String locate(Naming naming) {
        StringBuilder lua = new StringBuilder(naming.jobs().size() > 1 ? "local t = tag(k) " : "");
        for (JobNames job : naming.jobs()) {
            for (String pattern : job.relaxations().patterns()) {
                lua.append("free = free or ask and find(k, " + matcher(pattern) + ") ");
            }
            boolean byTag = naming.jobs().size() > 1 && job.oldSlots().size() < Slots.COUNT;
            String applies = !byTag
                    ? "true"
                    : job.mapping().sources().stream()
                            .map(pattern -> Key.of(pattern.prefix()))
                            .map(name -> "t == " + quote(Naming.text(requireNonNullElse(name.tag(), name))))
                            .distinct()
                            .collect(Collectors.joining(" or "));
            String mark = quote(job.onTarget() ? Prelude.TARGET : "");
            lua.append("if " + applies + " then local new " + forward(job.mapping()))
                    .append("if new then "
                            + unlessSwitched(job.switched(), "return k, on, new, " + mark + ", true, free"))
                    .append(" k, on, moves = new, " + mark + ", true "
                            + (naming.jobs().size() > 1 ? "t = tag(k) " : "") + "end end ");
        }
        return lua.toString();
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
    private static String forward(Mapping mapping) {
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

    private static String matcher(String pattern) {
        List<String> literals = literals(pattern);
        List<Gap> gaps = gaps(pattern);
        StringBuilder lua = new StringBuilder("^");
        for (int i = 0; i < literals.size(); i++) {
            lua.append(
                    literals.get(i).replaceAll("[\\^$()%.\\[\\]*+\\-?]", "%$0").replace("\0", "%z"));
            lua.append(i == gaps.size() ? "$" : gaps.get(i).open() ? "(.*)" : "([^:][^:]-)");
        }
        return quote(lua.toString());
    }

    private static String filler(String pattern, List<String> parts) {
        List<String> literals = literals(pattern);
        List<Gap> gaps = gaps(pattern);
        StringBuilder lua = new StringBuilder(quote(literals.get(0)));
        for (int i = 0; i < gaps.size(); i++) {
            String part = "p" + parts.indexOf(gaps.get(i).name());
            String modulus = gaps.get(i).modulus();
            lua.append(" .. " + (modulus == null ? part : "bucket(" + part + ", " + modulus + ")") + " .. "
                    + quote(literals.get(i + 1)));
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
