package dev.retag.client.protocol;

import dev.retag.client.names.Key;
import dev.retag.client.names.Slots;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The jobs whose rules proxies apply. Every primary has a copy, as a hash in its first slot. Each field's value starts
 * with a number and the highest wins, so copies can be merged in any order and by anyone. Immutable.
 */
public final class Catalogue {
    /** A cluster on which no job and no proxy has run. */
    public static final Catalogue EMPTY = new Catalogue(new TreeMap<>(), Map.of());

    /** Merges {@link #arguments} into a copy. */
    public static final String SCRIPT = Lua.load(Catalogue.class, "catalogue.lua");

    /** A field that changes whenever its copy does. */
    public static final String STAMP = "stamp";

    /** A proxy serves nothing once its last reading of the catalogue is half this old. */
    public static final Duration LEASE = Duration.ofSeconds(20);

    private static final String JOB = "job:";
    private static final String USED = "used:";
    private static final String PROXIED = "proxied";
    private static final Pattern NUMBERED = Pattern.compile("\\d{1,18}( .*)?", Pattern.DOTALL);

    private final SortedMap<String, String> fields;
    private final Map<String, CatalogueEntry> entries = new TreeMap<>();

    private Catalogue(SortedMap<String, String> fields, Map<String, CatalogueEntry> parsed) {
        this.fields = fields;
        fields.forEach((field, value) -> {
            if (field.startsWith(JOB)) {
                String job = field.substring(JOB.length());
                CatalogueEntry known = parsed.get(job);
                entries.put(
                        job,
                        known != null && known.revision() == numberOf(value)
                                ? known
                                : CatalogueEntry.parse(job, value));
            }
        });
    }

    /** The name of the copy on the primary whose first slot this is. */
    public static Key keyIn(int slot) {
        return Key.of("retag:{" + Slots.tagOf(slot) + "}:catalogue");
    }

    /** The field that holds a job's entry. */
    public static String fieldOf(String job) {
        return JOB + job;
    }

    static long numberOf(String value) {
        int space = value.indexOf(' ');
        return Long.parseLong(space < 0 ? value : value.substring(0, space));
    }

    /** Adds what is newer in a stored copy. Throws {@link IllegalArgumentException} if that cannot be read. */
    public Catalogue merge(Map<String, String> copy) {
        if (!copy.getOrDefault("version", "1").equals("1")) {
            throw new IllegalArgumentException("The catalogue was written by a newer retag. Upgrade retag.");
        }
        Map<String, String> newer = newerIn(copy, fields);
        if (newer.isEmpty()) {
            return this;
        }
        SortedMap<String, String> merged = new TreeMap<>(fields);
        merged.putAll(newer);
        return new Catalogue(merged, entries);
    }

    private static Map<String, String> newerIn(Map<String, String> one, Map<String, String> other) {
        Map<String, String> newer = new TreeMap<>();
        one.forEach((field, value) -> {
            if (!field.equals("version") && !field.equals(STAMP) && numberIn(one, field) > numberIn(other, field)) {
                newer.put(field, value);
            }
        });
        return newer;
    }

    private static long numberIn(Map<String, String> copy, String field) {
        String value = copy.get(field);
        return value != null && NUMBERED.matcher(value).matches() ? numberOf(value) : -1;
    }

    /** The arguments of {@link #SCRIPT} that bring a stored copy up to date; none if it is. */
    public List<String> arguments(Map<String, String> copy) {
        return newerIn(fields, copy).entrySet().stream()
                .flatMap(field -> Stream.of(field.getKey(), field.getValue()))
                .toList();
    }

    /** With this entry, if its revision is the highest. */
    public Catalogue with(CatalogueEntry entry) {
        return merge(Map.of(fieldOf(entry.job()), entry.encode()));
    }

    /** Notes that a proxy has run on this cluster. */
    public Catalogue proxied() {
        return merge(Map.of(PROXIED, "1"));
    }

    /** Notes that an application has used an old name of this job at this Unix time. */
    public Catalogue used(String job, long atMs) {
        return merge(Map.of(USED + job, Long.toString(atMs)));
    }

    /** Whether a proxy has ever run on this cluster. */
    public boolean isProxied() {
        return fields.containsKey(PROXIED);
    }

    /** Whether this stored copy says so. */
    public static boolean saysProxied(Map<String, String> copy) {
        return copy.containsKey(PROXIED);
    }

    /** When a proxy last saw an old name of this job, in Unix milliseconds; 0 for never. */
    public long lastUsed(String job) {
        return Math.max(0, numberIn(fields, USED + job));
    }

    /** Null if the job was never entered. */
    public @Nullable CatalogueEntry entry(String job) {
        return entries.get(job);
    }

    /**
     * The jobs that have rules, in the order in which a name is folded through them. Open jobs come last: they follow
     * only forgotten jobs, and no two of them claim one name.
     */
    public List<CatalogueEntry> chain() {
        return entries.values().stream()
                .filter(entry -> entry.status() != CatalogueEntry.Status.REMOVED)
                .sorted(Comparator.comparing(CatalogueEntry::isOpen).thenComparingLong(CatalogueEntry::position))
                .toList();
    }
}
