package dev.retag.engine.check;

import dev.retag.client.names.Key;
import dev.retag.engine.Words;
import dev.retag.engine.bigkey.shadow.Obstacles;
import dev.retag.engine.plan.Finding;
import dev.retag.engine.plan.FindingCode;
import dev.retag.engine.plan.Plan;
import dev.retag.engine.redis.cluster.Cluster;
import dev.retag.engine.redis.cluster.Dump;
import dev.retag.engine.redis.cluster.KeyStats;
import dev.retag.engine.survey.Examples;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;

/** The keys that move in chunks, and which of them a switch would have to copy whole if they are written meanwhile. */
final class BigKeys {
    private static final int MAX_JUDGED = 10_000;

    private final Map<Key, KeyStats> judged = new LinkedHashMap<>();
    private long count;

    void add(Key key, KeyStats stats) {
        if (stats.bytes() > Dump.BIG && count++ < MAX_JUDGED) {
            judged.put(key, stats);
        }
    }

    Optional<Finding> finding(Plan plan, Cluster source, WholeWrites traffic) {
        if (count == 0) {
            return Optional.empty();
        }
        Obstacles obstacles = new Obstacles(source);
        Examples whole = new Examples();
        Examples followed = new Examples();
        judged.forEach((key, stats) -> {
            String name = key + " (" + stats.type() + ", " + Words.bytes(stats.bytes()) + ")";
            obstacle(plan, key, stats.type(), obstacles, traffic)
                    .ifPresentOrElse(
                            why -> whole.add(() -> name + " is copied whole, because " + why),
                            () -> followed.add(() -> name));
        });
        String chunks = Words.count(count, "key") + " over " + Words.bytes(Dump.BIG) + " will be copied in chunks. ";
        String message = whole.isEmpty()
                ? "One that keeps changing is followed during the switch, with MONITOR unless it is a stream."
                : "Of these, " + whole.count() + " cannot be followed, and will be copied whole inside the hold if"
                        + " written during the switch.";
        String fix = whole.isEmpty()
                ? "None is needed, but a new name does not make a key smaller."
                : "If such a key is written often, remove the cause, allow a longer --max-hold, or list it under \"keep\".";
        whole.addAll(followed);
        return Optional.of(FindingCode.BIG_KEY.found(plan, chunks + message, fix, count, whole.examples()));
    }

    private static Optional<String> obstacle(
            Plan plan, Key key, String type, Obstacles obstacles, WholeWrites traffic) {
        if (!KeyStats.LENGTH_COMMANDS.containsKey(type)) {
            return Optional.of("its type cannot be read in chunks");
        }
        if (plan.accepts(FindingCode.TARGET_EXISTS)) {
            return Optional.of("the plan accepts target-exists");
        }
        return obstacles.of(key, type).or(() -> traffic.commandOn(key, type).map(command -> "it gets " + command));
    }
}
