package dev.retag.cli.demo;

import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * What one writer was promised. Each of its writes returns the key's previous value, so a write that was lost shows in
 * the next write to that key, or else in the audit at the end.
 */
final class Ledger {
    /** By old name; a null value is a key that was deleted. */
    private final Map<String, @Nullable String> promised = new HashMap<>();

    private long acknowledged;
    private long lost;

    /** Records a write that replaced {@code found} with {@code written}, either of which is null for no key. */
    void acknowledge(String key, @Nullable String found, @Nullable String written) {
        if (promised.containsKey(key) && !Objects.equals(promised.get(key), found)) {
            lost++;
        }
        promised.put(key, written);
        acknowledged++;
    }

    long acknowledged() {
        return acknowledged;
    }

    /** The writes lost, given what each key holds now. */
    long lost(Function<String, @Nullable String> stored) {
        return lost
                + promised.entrySet().stream()
                        .filter(entry -> !Objects.equals(entry.getValue(), stored.apply(entry.getKey())))
                        .count();
    }
}
