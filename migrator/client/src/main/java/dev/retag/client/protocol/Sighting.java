package dev.retag.client.protocol;

import com.grack.nanojson.JsonArray;
import com.grack.nanojson.JsonObject;
import com.grack.nanojson.JsonParser;
import com.grack.nanojson.JsonParserException;
import com.grack.nanojson.JsonWriter;
import dev.retag.client.names.Key;
import dev.retag.client.names.KeyShape;
import dev.retag.client.names.Mapping;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * One operation, seen in traffic, that a split would break. A job keeps one of each case in the hash
 * {@code retag:{JOB}:findings}, to which retag's commands and its proxies add. It holds the operation's key names
 * rather than a verdict, so that it can be judged again when the rules change.
 *
 * @param code the finding, such as {@link #CROSS_SLOT}
 * @param command such as "MGET", "MULTI HSET INCR" or "EVALSHA 1b936e3f"; never an argument
 * @param keys the names, the pattern or the channel that show it
 * @param ties for each key of a {@link #CROSS_SLOT}, why it must stay in the operation's main tag, or "none"; empty if
 *     that was not noted
 * @param detail for a script, the commands that it calls, such as "HSET INCR"; else empty
 */
public record Sighting(String code, String command, List<Key> keys, List<String> ties, String detail) {
    /** The keys will stop sharing a slot. */
    public static final String CROSS_SLOT = "cross-slot";

    /** A script makes the name of a key that moves, where nothing can map it. */
    public static final String BUILT_NAME = "built-name";

    /** The pattern of a KEYS or SCAN will match other keys. */
    public static final String KEY_PATTERN = "key-pattern";

    /** A subscription to key events. */
    public static final String NOTIFICATIONS = "notifications";

    /** A proxy's user may use a key's old name and not its new one. The command is "user NAME". */
    public static final String PROXY_ACL = "proxy-acl";

    /** A proxy will send this command slot by slot. */
    public static final String SPLIT_COMMAND = "split-command";

    /** Keeping a connection's commands in order would at least halve its throughput. */
    public static final String PIPELINE_ORDER = "pipeline-order";

    /** A proxy refuses the command, or will after the switch. The detail says why. */
    public static final String PROXY_LIMIT = "proxy-limit";

    /** A proxy answers the command, but not quite as the node would. The detail says how. */
    public static final String PROXY_DIFFERS = "proxy-differs";

    /** The Lua script that stores sightings. Its head describes its arguments. */
    public static final String SCRIPT = Lua.load(Sighting.class, "remember.lua");

    private static final int MAX_KEYS = 12;
    private static final int LONGEST_SHAPE = 200;

    /**
     * Where a key lives afterwards. Slots are not compared: two tags that share one do so by chance.
     *
     * @param otherCluster whether it is on the job's target cluster
     * @param tag its hash tag, or its whole name if it has none
     */
    public record Home(boolean otherCluster, Key tag) {
        /** The home of an old name; {@code separate} says whether the new names are on another cluster. */
        public static Home of(Mapping mapping, boolean separate, Key old) {
            Key renamed = mapping.forward(old);
            Key live = renamed == null ? old : renamed;
            return new Home(separate && renamed != null, Objects.requireNonNullElse(live.tag(), live));
        }
    }

    /**
     * A stored sighting.
     *
     * @param sighting what was seen
     * @param by who saw it last, such as "MONITOR" or "the proxy web-1"
     * @param atMs when, in Unix milliseconds
     */
    public record Stored(Sighting sighting, String by, long atMs) {}

    /** Copies the lists. */
    public Sighting {
        keys = List.copyOf(keys);
        ties = List.copyOf(ties);
    }

    /** One with no ties. */
    public Sighting(String code, String command, List<Key> keys, String detail) {
        this(code, command, keys, List.of(), detail);
    }

    /** The name of the hash. */
    public static String hashOf(String job) {
        return "retag:{" + job + "}:findings";
    }

    /**
     * Null unless these old names, which share a slot today, will part. It keeps a few of them: one of each shape, and
     * a second if that shape stands in two new tags. So an MGET of ten orders and one of a thousand are one case.
     *
     * @param separate whether the new names are on another cluster
     */
    public static @Nullable Sighting crossSlot(
            Mapping mapping, boolean separate, String command, List<Key> keys, String detail) {
        return crossSlot(mapping, separate, command, keys, List.of(), detail);
    }

    /** The same with the keys' ties. A shape that stands with two ties is kept for each, the tied keys first. */
    public static @Nullable Sighting crossSlot(
            Mapping mapping, boolean separate, String command, List<Key> keys, List<String> ties, String detail) {
        List<Home> homes =
                keys.stream().map(old -> Home.of(mapping, separate, old)).toList();
        int parting = 0;
        while (parting < homes.size() && homes.get(parting).equals(homes.get(0))) {
            parting++;
        }
        if (parting == homes.size() || keys.stream().allMatch(old -> mapping.forward(old) == null)) {
            return null;
        }
        IntStream tied =
                IntStream.range(0, ties.size()).filter(at -> !ties.get(at).equals("none"));
        int[] candidates = IntStream.concat(
                        IntStream.concat(IntStream.of(0, parting), tied), IntStream.range(0, keys.size()))
                .toArray();
        List<Integer> kept = new ArrayList<>();
        Map<String, Set<Home>> byShape = new HashMap<>();
        for (int i = 0; i < candidates.length && kept.size() < MAX_KEYS; i++) {
            int at = candidates[i];
            String shape = KeyShape.of(keys.get(at), mapping) + (ties.isEmpty() ? "" : " " + ties.get(at));
            Set<Home> seen = byShape.computeIfAbsent(shape, any -> new HashSet<>());
            if (seen.size() < 2 && seen.add(homes.get(at))) {
                kept.add(at);
            }
        }
        return new Sighting(
                CROSS_SLOT,
                command,
                kept.stream().map(keys::get).toList(),
                ties.isEmpty() ? ties : kept.stream().map(ties::get).toList(),
                detail);
    }

    /**
     * What sightings of one kind have in common, and what a plan's {@code accept} names: the command and the shapes of
     * its keys. A script that builds names, or a user who lacks rights, is one case whatever the keys.
     */
    public String caseIn(Mapping mapping) {
        if (Set.of(BUILT_NAME, PROXY_ACL, PIPELINE_ORDER, PROXY_LIMIT, PROXY_DIFFERS)
                .contains(code)) {
            return command;
        }
        return keys.stream()
                .map(key -> code.equals(NOTIFICATIONS) ? KeyShape.of(key) : KeyShape.of(key, mapping))
                .map(shape -> shape.length() > LONGEST_SHAPE ? shape.substring(0, LONGEST_SHAPE) + "..." : shape)
                .sorted()
                .collect(Collectors.joining(" ", command + " ", ""));
    }

    /** Its field in the hash. */
    public String field(Mapping mapping) {
        // One case can be seen both with and without a tie, and the harmless sighting must not replace the other.
        long tied = ties.stream().filter(tie -> !tie.equals("none")).count();
        return code + " " + caseIn(mapping) + (tied == 0 ? "" : " #" + tied);
    }

    /** Its value in the hash. */
    public String value(String by, long atMs) {
        return JsonWriter.string()
                .object()
                .value("code", code)
                .value("command", command)
                .array("keys", keys.stream().map(Key::toString).toList())
                .array("ties", ties)
                .value("detail", detail)
                .value("by", by)
                .value("at", atMs)
                .end()
                .done();
    }

    /** Reads a {@link #value}; throws {@link IllegalArgumentException} if it is not one. */
    public static Stored parse(String value) {
        try {
            JsonObject json = JsonParser.object().from(value);
            if (!json.isString("code") || json.getArray("keys") == null) {
                throw new IllegalArgumentException("it has no code or no keys");
            }
            List<Key> keys = json.getArray("keys").stream()
                    .map(key -> Key.parse(String.valueOf(key)))
                    .toList();
            return new Stored(
                    new Sighting(
                            json.getString("code"),
                            json.getString("command", ""),
                            keys,
                            json.getArray("ties", new JsonArray()).stream()
                                    .map(String::valueOf)
                                    .toList(),
                            json.getString("detail", "")),
                    json.getString("by", ""),
                    json.getLong("at"));
        } catch (JsonParserException e) {
            throw new IllegalArgumentException("it is not a JSON object", e);
        }
    }
}
