package dev.retag.proxy.script;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNull;

import dev.retag.proxy.route.Naming;
import dev.retag.proxy.route.Renamer;
import dev.retag.proxy.route.ScriptText;
import dev.retag.redis.CommandSpec;
import dev.retag.redis.CommandTable;
import dev.retag.redis.KeySpec;
import dev.retag.redis.lua.LuaCall;
import dev.retag.redis.lua.LuaFiles;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The Lua that maps names inside a script, for one naming. Any thread may use it. */
public final class Prelude {
    /** Marks a tag on the target cluster. No tag holds this character. */
    static final String TARGET = "}";

    private static final String TEMPLATE = LuaFiles.oneLine(Prelude.class, "prelude.lua");

    /** Defines what a script needs to write a journal entry. */
    public static final String JOURNAL =
            LuaFiles.oneLine(Prelude.class, "rights.lua") + " " + LuaFiles.oneLine(Prelude.class, "journal.lua");

    private static final String NO_JOURNAL = "local putOff local function finishJournal() return {} end";
    private static final Pattern GAP = Pattern.compile("@([A-Z]+)@");

    /** A script as the server gets it. */
    public record Wrapped(String text, String sha) {}

    private final Naming naming;
    private final CommandTable commands;
    private final long maxBytes;
    private final Map<String, String> parts;
    private final Map<String, Wrapped> bySha = new ConcurrentHashMap<>();
    private final AtomicLong bytes = new AtomicLong();

    Prelude(Naming naming, CommandTable commands, long maxBytes) {
        this.naming = naming;
        this.commands = commands;
        this.maxBytes = maxBytes;
        this.parts = Map.of(
                "JOBS", LuaJobs.locate(naming),
                "SWITCHED", Boolean.toString(naming.anySwitched()),
                "CARRIER", LuaRules.quote(Renamer.CARRIER),
                "PREFIXES",
                        naming.oldPrefixes().stream()
                                .distinct()
                                .map(LuaRules::quote)
                                .collect(Collectors.joining(",")),
                "TAGS",
                        LuaRules.quote(naming.oldTags().stream()
                                .sorted()
                                .map(tag -> "{" + Naming.text(tag) + "}")
                                .collect(Collectors.joining())));
    }

    Naming naming() {
        return naming;
    }

    Wrapped wrap(ScriptText script) {
        Wrapped known = bySha.get(script.sha());
        if (known == null) {
            String text = compose(script);
            known = new Wrapped(text, ScriptText.sha1(text.getBytes(ISO_8859_1)));
            if (bytes.addAndGet(text.length()) > maxBytes) {
                bySha.clear();
                bytes.set(text.length());
            }
            bySha.put(script.sha(), known);
        }
        return known;
    }

    /** Fills in the words between @ signs. */
    static String fill(String template, UnaryOperator<String> gaps) {
        return GAP.matcher(template).replaceAll(gap -> Matcher.quoteReplacement(gaps.apply(gap.group(1))));
    }

    private String compose(ScriptText script) {
        String source = script.source();
        int at = source.startsWith("#!") ? source.indexOf('\n') + 1 : 0;
        String prelude = fill(TEMPLATE, gap -> switch (gap) {
            case "SPECS" -> specs(script.lua().commands());
            case "JOURNAL" -> naming.hasIndependent() && naming.anySwitched() ? JOURNAL : NO_JOURNAL;
            default -> requireNonNull(parts.get(gap));
        });
        StringBuilder text = new StringBuilder(source.substring(0, at))
                .append(prelude)
                .append(" return retag_finish((function(...) ");
        for (LuaCall call : script.lua().deferrableCalls()) {
            text.append(source, at, call.start()).append(call.catchesErrors() ? "retag_pcall" : "retag_call");
            text.append(source.substring(call.start(), call.end()).replaceAll("[^\n]", ""));
            at = call.end();
        }
        return text.append(source, at, source.length()).append("\nend)())").toString();
    }

    /** @param used the commands that the script calls; null for any */
    private String specs(@Nullable Set<String> used) {
        Map<Integer, StringBuilder> byLength = new TreeMap<>();
        for (CommandSpec command : commands.all()) {
            boolean special = !command.hasOnlyFirstKey() || command.name().matches("sort.*|spublish");
            if (special && (used == null || used.contains(command.name()))) {
                StringBuilder list = byLength.computeIfAbsent(command.name().length(), length -> new StringBuilder());
                list.append(' ').append(command.name()).append('=');
                for (KeySpec spec : command.keySpecs()) {
                    list.append(spec.begin() + "," + spec.keyword() + "," + (spec.counted() ? 1 : 0) + "," + spec.a()
                            + "," + spec.b() + "," + spec.step() + ";");
                }
            }
        }
        return IntStream.rangeClosed(1, byLength.keySet().stream().reduce(0, Math::max))
                .mapToObj(length -> LuaRules.quote(
                        byLength.getOrDefault(length, new StringBuilder()).toString()))
                .collect(Collectors.joining(",", "{", "}"));
    }
}
