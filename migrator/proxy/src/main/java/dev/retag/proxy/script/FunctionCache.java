package dev.retag.proxy.script;

import dev.retag.proxy.resp.Reply;
import dev.retag.proxy.route.Node;
import dev.retag.proxy.route.StoredFunction;
import dev.retag.redis.CommandTable;
import dev.retag.redis.lua.LuaLibrary;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** The functions that each node had when it was last asked. Any thread may use it. */
public final class FunctionCache {
    /**
     * @param text the node's reply to FUNCTION LIST WITHCODE
     * @param byName in lower case, as a node compares them
     * @param changes what {@link FunctionCache#changes} gave when the node was asked
     */
    public record Listed(String text, Map<String, StoredFunction> byName, long askedAt, int changes) {}

    private final CommandTable commands;
    private final Map<Node, Listed> byNode = new ConcurrentHashMap<>();
    private final AtomicInteger changes = new AtomicInteger();

    FunctionCache(CommandTable commands) {
        this.commands = commands;
    }

    public @Nullable Listed of(Node node) {
        return byNode.get(node);
    }

    /** How often a client of this proxy has changed the libraries. */
    public int changes() {
        return changes.get();
    }

    public void noteChange() {
        changes.incrementAndGet();
    }

    /** An error lists no function. Nodes with the same libraries share what is known of them. */
    public Listed remember(Node node, Reply libraries, long askedAt, int changesThen) {
        String text = libraries.toString();
        Listed listed = byNode.values().stream()
                .filter(known -> known.text().equals(text))
                .findFirst()
                .map(known -> new Listed(known.text(), known.byName(), askedAt, changesThen))
                .orElseGet(() -> new Listed(text, read(libraries), askedAt, changesThen));
        byNode.put(node, listed);
        return listed;
    }

    private Map<String, StoredFunction> read(Reply libraries) {
        Map<String, StoredFunction> byName = new HashMap<>();
        for (Reply item : libraries.items()) {
            Map<String, Reply> library = item.fields();
            if (!field(library, "engine").text().equalsIgnoreCase("lua")) {
                continue;
            }
            LuaLibrary lua = new LuaLibrary(field(library, "library_code").text(), commands);
            for (Reply function : field(library, "functions").items()) {
                String name = field(function.fields(), "name").text();
                byName.put(
                        name.toLowerCase(Locale.ROOT),
                        new StoredFunction(
                                name,
                                field(function.fields(), "flags").items().stream()
                                        .map(Reply::text)
                                        .toList(),
                                lua));
            }
        }
        return byName;
    }

    private static Reply field(Map<String, Reply> fields, String name) {
        return fields.getOrDefault(name, Reply.array());
    }
}
