package dev.retag.redis.split;

import com.grack.nanojson.JsonObject;
import com.grack.nanojson.JsonParser;
import com.grack.nanojson.JsonParserException;
import com.grack.nanojson.JsonWriter;
import dev.retag.client.protocol.Lua;
import dev.retag.client.protocol.Sighting;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;

/**
 * One kind of operation that gets CROSSSLOT from a proxy, because a switch has parted its keys. Proxies keep these in
 * one hash, which belongs to no job and so outlives {@code forget}.
 *
 * @param code the finding that would have foreseen it
 * @param job the one that moved its keys
 * @param operation its commands and the shapes of its keys; never an argument
 * @param client the last that sent it
 * @param firstAt in Unix milliseconds, as is {@code lastAt}
 */
public record FailedOperation(
        String code, String job, String operation, String client, long errors, long firstAt, long lastAt) {
    public static final String HASH = "retag:{+errors}:cross-slot";

    /** The Lua script that stores them. Its head describes its arguments. */
    public static final String SCRIPT = Lua.load(FailedOperation.class, "failed.lua");

    /** How long after its last error one is still reported. */
    public static final Duration KEPT = Duration.ofDays(1);

    public FailedOperation(String job, String operation, String client, long errors, long firstAt, long lastAt) {
        this(Sighting.CROSS_SLOT, job, operation, client, errors, firstAt, lastAt);
    }

    public String field() {
        return job + " " + operation;
    }

    public String value() {
        return JsonWriter.string()
                .object()
                .value("job", job)
                .value("operation", operation)
                .value("client", client)
                .value("errors", errors)
                .value("first", firstAt)
                .value("last", lastAt)
                .end()
                .done();
    }

    /** With more errors of the same operation. */
    public FailedOperation plus(FailedOperation other) {
        return new FailedOperation(
                job,
                operation,
                other.lastAt >= lastAt ? other.client : client,
                errors + other.errors,
                Math.min(firstAt, other.firstAt),
                Math.max(lastAt, other.lastAt));
    }

    /** The recent ones among the hash's fields, the latest first. Another version, or a damaged field, gives none. */
    public static List<FailedOperation> read(Map<String, String> hash, long now) {
        if (!"1".equals(hash.get("version"))) {
            return List.of();
        }
        List<FailedOperation> recent = new ArrayList<>();
        for (String value : hash.values()) {
            JsonObject json = parse(value);
            if (json.isString("operation") && json.getLong("last") > now - KEPT.toMillis()) {
                recent.add(new FailedOperation(
                        json.getString("job", ""),
                        json.getString("operation"),
                        json.getString("client", ""),
                        json.getLong("errors"),
                        json.getLong("first"),
                        json.getLong("last")));
            }
        }
        recent.sort(Comparator.comparingLong(FailedOperation::lastAt).reversed());
        return recent;
    }

    private static JsonObject parse(String value) {
        try {
            return JsonParser.object().from(value);
        } catch (JsonParserException e) {
            return new JsonObject();
        }
    }
}
