package dev.retag.engine.survey;

import dev.retag.client.names.Key;
import dev.retag.client.names.KeyShape;
import dev.retag.client.names.Mapping;
import dev.retag.engine.Words;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The keys of the source tags that no pattern matches, by the shape of their names. */
public final class UnmatchedKeys {
    private static final int MAX_SHAPES = 1_000;

    private static final class Alike {
        Key largest;
        long largestBytes;
        long keys;
        long bytes;

        Alike(Key first) {
            largest = first;
        }

        void add(Key key, long size) {
            keys++;
            bytes += size;
            if (size > largestBytes) {
                largest = key;
                largestBytes = size;
            }
        }

        @Override
        public String toString() {
            return largest
                    + (largestBytes == 0 ? "" : " (" + Words.bytes(largestBytes) + ")")
                    + (keys == 1
                            ? ""
                            : " and " + Words.count(keys - 1, "other")
                                    + (bytes == 0 ? "" : ", " + Words.bytes(bytes) + " in all"));
        }
    }

    private final Mapping mapping;
    private final Map<String, Alike> byShape = new HashMap<>();

    public UnmatchedKeys(Mapping mapping) {
        this.mapping = mapping;
    }

    /** @param size 0 if it was not measured */
    public void add(Key key, long size) {
        String shape = KeyShape.of(key, mapping);
        byShape.computeIfAbsent(
                        byShape.size() < MAX_SHAPES || byShape.containsKey(shape) ? shape : "",
                        unused -> new Alike(key))
                .add(key, size);
    }

    public long count() {
        return byShape.values().stream().mapToLong(alike -> alike.keys).sum();
    }

    public long bytes() {
        return byShape.values().stream().mapToLong(alike -> alike.bytes).sum();
    }

    /** The largest key of each shape: first the largest of all, then by the bytes of the shape. */
    public List<String> examples() {
        long largest = byShape.values().stream()
                .mapToLong(alike -> alike.largestBytes)
                .max()
                .orElse(0);
        return byShape.values().stream()
                .sorted(Comparator.<Alike, Boolean>comparing(alike -> alike.largestBytes < largest)
                        .thenComparingLong(alike -> -alike.bytes)
                        .thenComparingLong(alike -> -alike.keys)
                        .thenComparing(alike -> alike.largest))
                .map(Alike::toString)
                .toList();
    }
}
