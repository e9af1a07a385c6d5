package dev.retag.redis.traffic;

import dev.retag.client.names.Key;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Counts commands by tag, and keeps one example of each kind of operation with several keys. Bounded, and thread-safe. */
public final class TrafficCounter {
    private static final int SAMPLE_KEYS = 1_000;
    private static final int MAX_TAGS = 4_000;
    private static final int LISTED_TAGS = 200;
    private static final int MAX_KINDS = 2_000;
    private static final int MAX_KINDS_OF_A_COMMAND = 400;

    /** More kinds than this that differ only in later words have words for ids, and stand for each other. */
    private static final int MAX_ALIKE = 48;

    private static final int TAGS_OF_A_KIND = 32;
    private static final int CLIENTS_OF_A_KIND = 8;
    private static final int LONGEST_NAME = 512;
    private static final long MAX_EXAMPLE_BYTES = 1 << 20;

    /** After each so many commands, {@link #sometimes} looks at half as many as before, down to one in 256. */
    private static final int COMMANDS_BEFORE_SAMPLING = 5_000;

    private static final int SPARSEST = 256;

    private static final class Kind {
        final KeyedOperation example;
        final Map<Key, long[]> callsByTag = new HashMap<>();
        final Set<String> clients = new HashSet<>();
        boolean onMoreTags;

        /** 0 if it has run since the last profile, so that counting needs no clock. */
        long lastSeenMs;

        /** In the first kind of a coarse shape, how many kinds have that shape. */
        int alike;

        Kind(KeyedOperation example) {
            this.example = example;
        }

        void count(Key tag, long calls, String client) {
            long[] counted = callsByTag.get(tag);
            if (counted != null) {
                counted[0] += calls;
            } else if (callsByTag.size() < TAGS_OF_A_KIND) {
                callsByTag.put(tag, new long[] {calls});
            } else {
                onMoreTags = true;
            }
            if (clients.size() < CLIENTS_OF_A_KIND && !client.isEmpty()) {
                clients.add(client);
            }
        }
    }

    private final Map<Key, Long> commandsByTag = new HashMap<>();
    private final List<Key> sample = new ArrayList<>();
    private final Map<Long, Kind> kinds = new LinkedHashMap<>();
    private final Map<Long, Kind> firstByCoarseShape = new HashMap<>();
    private final Map<String, Integer> kindsByCommand = new HashMap<>();
    private final SplittableRandom random = new SplittableRandom(1);
    private long commands;
    private long undercount;
    private long exampleBytes;
    private boolean incomplete;
    private volatile int oneIn = 1;

    /** For a proxy's every command: 0 if it is to be passed over, else the weight to give to {@link #command}. */
    public int sometimes() {
        int weight = oneIn;
        return (ThreadLocalRandom.current().nextInt() & (weight - 1)) == 0 ? weight : 0;
    }

    /** Counts this many commands on a key. */
    public synchronized void command(Key key, int weight) {
        commands += weight;
        if (oneIn < SPARSEST && commands > (long) COMMANDS_BEFORE_SAMPLING * oneIn) {
            oneIn = 2 * oneIn;
        }
        if (key.length() > LONGEST_NAME) {
            return;
        }
        if (sample.size() < SAMPLE_KEYS) {
            sample.add(key);
        } else if (random.nextLong(commands) < (long) SAMPLE_KEYS * weight) {
            sample.set(random.nextInt(SAMPLE_KEYS), key);
        }
        Key tag = key.tag();
        if (tag != null) {
            commandsByTag.merge(tag, (long) weight, Long::sum);
        }
        if (commandsByTag.size() > MAX_TAGS) {
            long median = commandsByTag.values().stream().sorted().toList().get(MAX_TAGS / 2);
            commandsByTag.values().removeIf(count -> count <= median);
            undercount += median;
        }
    }

    /**
     * Counts calls of an operation with several keys.
     *
     * @param keys in the order of its operands
     * @param described is asked only for a new kind
     */
    public void operation(
            String command, List<Key> keys, int calls, String client, Supplier<KeyedOperation> described) {
        Key tag = keys.get(0).tag();
        if (tag == null) {
            return;
        }
        OperationShape shape = new OperationShape(command, keys);
        synchronized (this) {
            Kind kind = kinds.get(shape.exact);
            kind = kind != null ? kind : admit(command, shape, tag, described);
            if (kind != null) {
                kind.count(tag, calls, client);
                kind.lastSeenMs = 0;
            }
        }
    }

    /** Takes over what another counter has seen of operations, such as that of a proxy that has ended. */
    public synchronized void adopt(TrafficProfile other) {
        incomplete |= other.incomplete();
        for (SeenOperation seen : other.operations()) {
            KeyedOperation example = seen.example();
            List<Key> keys =
                    example.operands().stream().map(KeyedOperation.Operand::key).toList();
            OperationShape shape = new OperationShape(example.command(), keys);
            Kind known = kinds.get(shape.exact);
            // MONITOR does not show the text of a script that is called by its SHA, and a proxy knows it.
            if (known != null && !known.example.isUnderstood() && example.isUnderstood()) {
                kinds.put(shape.exact, new Kind(example));
                known = kinds.get(shape.exact);
            }
            Key own = Objects.requireNonNullElse(keys.get(0).tag(), keys.get(0));
            Kind kind = known != null ? known : admit(example.command(), shape, own, () -> example);
            if (kind != null) {
                boolean fresh = kind.lastSeenMs == 0 && !kind.callsByTag.isEmpty();
                kind.lastSeenMs = fresh ? 0 : Math.max(kind.lastSeenMs, seen.lastSeenMs());
                kind.onMoreTags |= seen.onMoreTags();
                seen.callsByTag().forEach((tag, calls) -> kind.count(tag, calls, ""));
                seen.clients().forEach(client -> kind.count(own, 0, client));
            }
        }
    }

    /** Null if there is no room for it, and no kind can stand for it. */
    private @Nullable Kind admit(String command, OperationShape shape, Key tag, Supplier<KeyedOperation> described) {
        Kind first = firstByCoarseShape.get(shape.coarse);
        // Tags that are words have a shape each, and an example stands only for tags of its own shape.
        if (first != null && first.alike >= MAX_ALIKE && first.callsByTag.containsKey(tag)) {
            return first;
        }
        if (kinds.size() >= MAX_KINDS
                || exampleBytes > MAX_EXAMPLE_BYTES
                || kindsByCommand.getOrDefault(command, 0) >= MAX_KINDS_OF_A_COMMAND) {
            incomplete = true;
            return null;
        }
        Kind kind = new Kind(OperationShape.reduced(described.get()));
        long bytes = kind.example.operands().stream()
                .mapToLong(operand -> operand.key().length())
                .sum();
        if (bytes > (long) LONGEST_NAME * OperationShape.MAX_KEYS) {
            incomplete = true;
            return null;
        }
        exampleBytes += bytes;
        kinds.put(shape.exact, kind);
        kindsByCommand.merge(command, 1, Integer::sum);
        firstByCoarseShape.computeIfAbsent(shape.coarse, unused -> kind).alike++;
        return kind;
    }

    /** How many kinds of operation it holds. */
    public synchronized int kinds() {
        return kinds.size();
    }

    /** @param durationMs for how long it has counted commands */
    public synchronized TrafficProfile profile(long nowMs, long durationMs) {
        List<SeenOperation> operations = new ArrayList<>();
        for (Kind kind : kinds.values()) {
            kind.lastSeenMs = kind.lastSeenMs == 0 ? nowMs : kind.lastSeenMs;
            if (nowMs - kind.lastSeenMs < TrafficProfile.KEPT_FOR_MS) {
                Map<Key, Long> calls = new HashMap<>();
                kind.callsByTag.forEach((tag, count) -> calls.put(tag, count[0]));
                operations.add(new SeenOperation(kind.example, calls, kind.onMoreTags, kind.clients, kind.lastSeenMs));
            }
        }
        Map<Key, Long> busiest = commandsByTag.entrySet().stream()
                .sorted(Map.Entry.<Key, Long>comparingByValue().reversed())
                .limit(LISTED_TAGS)
                .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
        return new TrafficProfile(
                nowMs, durationMs, commands, busiest, undercount, List.copyOf(sample), operations, incomplete);
    }
}
