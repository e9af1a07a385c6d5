package dev.retag.client.protocol;

import com.grack.nanojson.JsonObject;
import com.grack.nanojson.JsonParser;
import com.grack.nanojson.JsonParserException;
import com.grack.nanojson.JsonWriter;
import dev.retag.client.names.Mapping;
import dev.retag.client.names.SlotSet;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;

/**
 * What the {@link Catalogue} says of one job. Only the holder of the job's lock changes it.
 *
 * @param revision rises with each change
 * @param position where a forgotten job stands in the chain: names are folded from the lowest to the highest
 * @param next the slots that a switch under way would leave switched
 * @param gate the gate's fields, as its replicas had them too
 */
public record CatalogueEntry(
        String job, long revision, Status status, long position, SlotSet next, Map<String, String> gate) {
    /** Added to a forgotten job's {@code gate} if values may still hold its old names. */
    public static final String STORED_NAMES = "stored_names";

    /** Added to the {@code gate} of an open job that is done, and so writes no old name itself. */
    public static final String DONE = "done";

    /** What a proxy may do without the job's gate. */
    public enum Status {
        /** No switch is under way, so the entry can stand in for the gate. */
        RESTING,
        /** A switch may be under way, so only the gate tells which names are live. */
        SWITCHING,
        /** The new names are live for good, and there is no gate. */
        FORGOTTEN,
        /** The job has no rules any more. The entry stays so that an old copy cannot bring them back. */
        REMOVED;

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    /** Copies the map. */
    public CatalogueEntry {
        gate = Map.copyOf(gate);
    }

    /** For a job of an earlier release, which has no entry: only its gate tells which names are live. Never stored. */
    public static CatalogueEntry following(String job, Map<String, String> gate) {
        return new CatalogueEntry(job, 0, Status.SWITCHING, 0, SlotSet.NONE, gate);
    }

    /** Whether the job has a gate, and can still switch. */
    public boolean isOpen() {
        return status == Status.RESTING || status == Status.SWITCHING;
    }

    /** Whether every old name has been cleaned up, so that one which appears was written by mistake. */
    public boolean isDone() {
        return status == Status.FORGOTTEN || gate.containsKey(DONE);
    }

    /** The gate's epoch. */
    public long epoch() {
        return Long.parseLong(gate.getOrDefault("epoch", "0"));
    }

    /** The target slots whose new names are live. */
    public SlotSet switched() {
        return SlotSet.parse(gate.getOrDefault("switched", ""));
    }

    /** The target cluster's URL, or empty. */
    public String target() {
        return gate.getOrDefault("target", "");
    }

    /** The rules as the gate stores them. */
    public String plan() {
        return gate.getOrDefault("plan", "");
    }

    /** Parses {@link #plan}, each time. */
    public Mapping rules() {
        return Mapping.fromJson(plan());
    }

    /** The same entry at another revision. */
    public CatalogueEntry at(long newRevision) {
        return new CatalogueEntry(job, newRevision, status, position, next, gate);
    }

    String encode() {
        return revision + " "
                + JsonWriter.string()
                        .object()
                        .value("status", status.toString())
                        .value("position", position)
                        .value("next", next.toString())
                        .object("gate", new TreeMap<>(gate))
                        .end()
                        .done();
    }

    static CatalogueEntry parse(String job, String stored) {
        try {
            JsonObject json = JsonParser.object().from(stored.substring(stored.indexOf(' ') + 1));
            Map<String, String> gate = new HashMap<>();
            json.getObject("gate", new JsonObject()).forEach((field, value) -> gate.put(field, String.valueOf(value)));
            return new CatalogueEntry(
                    job,
                    Catalogue.numberOf(stored),
                    Status.valueOf(json.getString("status", "").toUpperCase(Locale.ROOT)),
                    json.getLong("position"),
                    SlotSet.parse(json.getString("next", "")),
                    gate);
        } catch (JsonParserException | IllegalArgumentException e) {
            throw new IllegalArgumentException(
                    "The catalogue's entry for job " + job + " cannot be read. Was it edited by hand?", e);
        }
    }
}
