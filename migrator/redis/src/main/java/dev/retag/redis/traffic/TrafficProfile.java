package dev.retag.redis.traffic;

import com.grack.nanojson.JsonArray;
import com.grack.nanojson.JsonObject;
import com.grack.nanojson.JsonParser;
import com.grack.nanojson.JsonParserException;
import com.grack.nanojson.JsonWriter;
import dev.retag.client.names.Key;
import dev.retag.redis.split.KeyUse;
import dev.retag.redis.split.Tie;
import dev.retag.redis.traffic.KeyedOperation.Operand;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;

/**
 * What a {@link TrafficCounter} has counted.
 *
 * @param atMs when, in Unix milliseconds
 * @param durationMs for how long the commands were counted
 * @param commands those with keys
 * @param commandsByTag of the busiest tags
 * @param undercount the most by which a tag's count can fall short
 * @param sample the keys of some commands, picked evenly
 * @param incomplete whether there were more kinds of operation than could be kept
 */
public record TrafficProfile(
        long atMs,
        long durationMs,
        long commands,
        Map<Key, Long> commandsByTag,
        long undercount,
        List<Key> sample,
        List<SeenOperation> operations,
        boolean incomplete) {
    /** The hash in which each proxy that has no plan keeps its profile. No job can have this tag. */
    public static final Key HASH = Key.of("retag:{+traffic}:proxies");

    /** The field of that hash that says when it was last cleared. A proxy that sees it change starts afresh. */
    public static final String CLEARED = "cleared";

    /** A proxy writes its profile at least this often. */
    public static final long WRITTEN_EVERY_MS = 60_000;

    /** An operation that has not run for this long is forgotten. A monthly job is not. */
    public static final long KEPT_FOR_MS = TimeUnit.DAYS.toMillis(35);

    private static final int VERSION = 1;

    /** A field names the last clearing that its proxy knows of, so that a write which crossed one does not count. */
    public static String fieldOf(String proxyId, String cleared) {
        return proxyId + "@" + cleared;
    }

    /** Whether this field was counted since that clearing, which is empty if there is none. */
    public static boolean isSince(String field, String cleared) {
        return cleared.isEmpty() || field.endsWith("@" + cleared);
    }

    /** The operations alone, and never current. */
    public TrafficProfile ofEndedProxy() {
        return new TrafficProfile(0, 0, 0, Map.of(), 0, List.of(), operations, incomplete);
    }

    /** Whether its proxy was still running at this time, as far as the profile's age shows. */
    public boolean isCurrent(long nowMs) {
        return nowMs - atMs < 3 * WRITTEN_EVERY_MS;
    }

    public String toJson() {
        JsonObject json = JsonObject.builder()
                .value("version", VERSION)
                .value("at", atMs)
                .value("duration", durationMs)
                .value("commands", commands)
                .value("undercount", undercount)
                .value("incomplete", incomplete)
                .done();
        json.put("tags", countsToJson(commandsByTag));
        json.put("sample", sample.stream().map(Key::toString).toList());
        json.put("operations", operations.stream().map(TrafficProfile::toJson).toList());
        return JsonWriter.string(json);
    }

    private static JsonObject toJson(SeenOperation seen) {
        KeyedOperation example = seen.example();
        JsonObject json = JsonObject.builder()
                .value("command", example.command())
                .value("calls", example.calls())
                .value("first_line", example.firstLine())
                .value("hides_keys", example.hidesKeys())
                .value("more_tags", seen.onMoreTags())
                .value("at", seen.lastSeenMs())
                .done();
        json.put("tags", countsToJson(seen.callsByTag()));
        json.put("clients", List.copyOf(seen.clients()));
        json.put(
                "keys",
                example.operands().stream()
                        .map(each -> List.of(
                                each.key().toString(),
                                each.use().tie().word(),
                                each.use().writes(),
                                each.nested()))
                        .toList());
        return json;
    }

    private static Map<String, Long> countsToJson(Map<Key, Long> counts) {
        return counts.entrySet().stream()
                .collect(Collectors.toMap(each -> each.getKey().toString(), Map.Entry::getValue));
    }

    /** Throws {@link IllegalArgumentException} if this is no profile, or is a later release's. */
    public static TrafficProfile fromJson(String text) {
        try {
            JsonObject json = JsonParser.object().from(text);
            if (json.getInt("version") != VERSION) {
                throw new IllegalArgumentException(
                        "it has version " + json.get("version") + ", and this retag reads " + VERSION);
            }
            return new TrafficProfile(
                    json.getLong("at"),
                    json.getLong("duration"),
                    json.getLong("commands"),
                    counts(json),
                    json.getLong("undercount"),
                    list(json, "sample").stream()
                            .map(key -> Key.parse((String) key))
                            .toList(),
                    list(json, "operations").stream()
                            .map(each -> operation((JsonObject) each))
                            .toList(),
                    json.getBoolean("incomplete"));
        } catch (JsonParserException | ClassCastException e) {
            throw new IllegalArgumentException("it is not a profile in JSON", e);
        }
    }

    private static SeenOperation operation(JsonObject json) {
        List<Operand> operands = list(json, "keys").stream()
                .map(JsonArray.class::cast)
                .map(key -> new Operand(
                        new KeyUse(Key.parse(key.getString(0, "")), Tie.parse(key.getString(1, "")), key.getBoolean(2)),
                        key.getInt(3)))
                .toList();
        if (operands.isEmpty()) {
            throw new IllegalArgumentException("it has an operation with no keys");
        }
        return new SeenOperation(
                new KeyedOperation(
                        json.getString("command", ""),
                        operands,
                        json.getString("calls", ""),
                        json.getString("first_line", ""),
                        json.getBoolean("hides_keys")),
                counts(json),
                json.getBoolean("more_tags"),
                list(json, "clients").stream().map(String::valueOf).collect(Collectors.toSet()),
                json.getLong("at"));
    }

    private static JsonArray list(JsonObject json, String name) {
        return json.getArray(name, new JsonArray());
    }

    private static Map<Key, Long> counts(JsonObject json) {
        JsonObject tags = json.getObject("tags", new JsonObject());
        return tags.keySet().stream().collect(Collectors.toMap(Key::parse, tags::getLong, Long::sum));
    }
}
