package dev.retag.engine.check;

import dev.retag.client.names.Key;
import dev.retag.engine.plan.Case;
import dev.retag.engine.plan.Finding;
import dev.retag.engine.plan.FindingCode;
import dev.retag.engine.plan.Plan;
import dev.retag.engine.redis.wire.Command;
import dev.retag.engine.redis.wire.Commands;
import dev.retag.engine.redis.wire.ServerInfo;
import dev.retag.engine.redis.wire.ServerReply;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;

/** Finds the function libraries that a node with old names has, and a node that gets new names lacks. */
record FunctionLibraries(Plan plan, Unchecked unchecked) {
    /** Each map gives a node's commands by its address. */
    Optional<Finding> finding(Map<String, Commands> sources, Map<String, Commands> targets) {
        Map<String, Map<Key, Key>> wanted = libraries(sources);
        if (wanted.values().stream().allMatch(Map::isEmpty)) {
            return Optional.empty();
        }
        Map<String, Map<Key, Key>> present = libraries(targets);
        Map<Key, Case> cases = new TreeMap<>();
        wanted.forEach((source, libraries) -> libraries.forEach((name, code) -> present.forEach((target, theirs) -> {
            if (!code.equals(theirs.get(name))) {
                String lack = theirs.containsKey(name) ? " has other code under that name" : " lacks it";
                cases.putIfAbsent(
                        name,
                        new Case(name.toString(), source + " has the library " + name + ", and " + target + lack, 1));
            }
        })));
        return FindingCode.MISSING_FUNCTION.found(
                plan,
                "A node that gets keys lacks a function library of the node that has them now, so an FCALL on a new name"
                        + " would fail or run other code.",
                "Load the library on every primary: redis-cli --cluster-only-masters --cluster call HOST:PORT FUNCTION LOAD"
                        + " REPLACE \"$(cat FILE)\". If it is not called on keys that move, accept it.",
                cases.values());
    }

    /** Each node's libraries, with their code. A node that will not say is left out. */
    private Map<String, Map<Key, Key>> libraries(Map<String, Commands> nodes) {
        Map<String, Map<Key, Key>> byNode = new LinkedHashMap<>();
        nodes.forEach((address, node) -> {
            // INFO needs no further right, and settles it for the many nodes that have no library.
            ServerInfo memory = ServerInfo.of(node.callAll(List.of(Command.of("INFO", "memory"))));
            Map<Key, Key> libraries = new TreeMap<>();
            if (memory.number("number_of_libraries", 1) > 0) {
                ServerReply listed = node.callAll(List.of(Command.of("FUNCTION", "LIST", "WITHCODE")))
                        .get(0);
                if (listed.isError() && (listed.isError("NOPERM") || memory.has("number_of_libraries"))) {
                    unchecked.add(
                            Unchecked.Subject.FUNCTIONS,
                            "FUNCTION LIST is not allowed, so the nodes' function libraries were not compared.");
                    return;
                }
                for (ServerReply library : listed.isList() ? listed.items() : List.<ServerReply>of()) {
                    Map<String, ServerReply> fields = library.fields();
                    libraries.put(field(fields, "library_name"), field(fields, "library_code"));
                }
            }
            byNode.put(address, libraries);
        });
        return byNode;
    }

    private static Key field(Map<String, ServerReply> fields, String name) {
        return Key.of(Objects.requireNonNull(fields.get(name), name).bytes());
    }
}
