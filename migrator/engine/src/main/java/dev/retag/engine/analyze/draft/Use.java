package dev.retag.engine.analyze.draft;

import dev.retag.client.names.Key;
import dev.retag.client.names.Mapping;
import dev.retag.client.protocol.Sighting;
import dev.retag.redis.split.Parting;
import dev.retag.redis.traffic.KeyedOperation;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Keys of one tag that are used together, or whose names say that they may be.
 *
 * @param shapes of the keys' families, for a reader. Real names may hold session ids, and a draft goes to version control
 * @param observed false if only the names show it
 */
record Use(KeyedOperation operation, List<String> shapes, long calls, Set<String> clients, boolean observed) {
    List<Key> keys() {
        return operation.keys();
    }

    Parting under(Mapping mapping, Predicate<Key> independent) {
        Function<Key, Sighting.Home> home = key -> Sighting.Home.of(mapping, false, key);
        return Parting.of(operation.uses(home), home, independent);
    }

    boolean isBrokenBy(Mapping mapping) {
        return under(mapping, key -> false) instanceof Parting.Refused;
    }

    /** The same with another's calls added. */
    Use plus(Use other) {
        return new Use(
                operation,
                shapes,
                calls + other.calls,
                Stream.concat(clients.stream(), other.clients.stream()).collect(Collectors.toSet()),
                observed);
    }

    /** Completes "it is ...". */
    String reason() {
        return observed
                ? "used with other keys, as in " + operation.command() + " "
                        + String.join(" ", shapes.subList(0, Math.min(3, shapes.size())))
                : "one of " + String.join(" and ", shapes)
                        + ", where one name holds the other, as the parts of one object do";
    }
}
