package dev.retag.redis;

import static dev.retag.redis.KeySpec.Use.READ;
import static dev.retag.redis.KeySpec.Use.WRITE;
import static dev.retag.redis.KeySpec.after;
import static dev.retag.redis.KeySpec.at;
import static dev.retag.redis.KeySpec.countAt;
import static dev.retag.redis.KeySpec.range;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Key specifications that the server does not give. */
final class KnownKeys {
    /** Module commands that use more keys than they declare. */
    static final Map<String, List<KeySpec>> MISDECLARED = Map.of(
            "json.mget", List.of(range(1, -2, 1, READ)),
            "cms.merge", List.of(at(1, WRITE), countAt(2, READ)),
            "tdigest.merge", List.of(at(1, WRITE), countAt(2, READ)));

    /** SORT and MIGRATE on every version. On 6.2, also keys that move among the arguments, and operands that are read. */
    static final Map<String, List<KeySpec>> UNDESCRIBED = undescribed();

    private KnownKeys() {}

    private static Map<String, List<KeySpec>> undescribed() {
        Map<String, List<KeySpec>> specs = new HashMap<>();
        add(specs, "sort", at(1, READ), after("store", -2, 0, 0, WRITE));
        add(specs, "sort_ro", at(1, READ));
        add(specs, "migrate", at(3, WRITE), after("keys", 6, -1, 0, WRITE));
        add(specs, "eval evalsha", countAt(2, WRITE));
        add(specs, "zdiff zinter zunion", countAt(1, READ));
        add(specs, "zdiffstore zinterstore zunionstore", at(1, WRITE), countAt(2, READ));
        add(specs, "sdiffstore sinterstore sunionstore pfmerge", at(1, WRITE), range(2, -1, 1, READ));
        add(specs, "zrangestore geosearchstore", at(1, WRITE), at(2, READ));
        add(specs, "bitop", at(2, WRITE), range(3, -1, 1, READ));
        add(specs, "copy", at(1, READ), at(2, WRITE));
        add(
                specs,
                "georadius georadiusbymember",
                at(1, READ),
                after("store", 5, 0, 0, WRITE),
                after("storedist", 5, 0, 0, WRITE));
        add(specs, "xread", after("streams", 1, -1, 2, READ));
        add(specs, "xreadgroup", after("streams", 4, -1, 2, WRITE));
        add(specs, "memory", after("usage", 1, 0, 0, READ));
        add(specs, "stralgo", after("keys", 2, 1, 0, READ));
        return Map.copyOf(specs);
    }

    private static void add(Map<String, List<KeySpec>> specs, String names, KeySpec... keys) {
        Stream.of(names.split(" ", -1)).forEach(name -> specs.put(name, List.of(keys)));
    }
}
