package dev.retag.engine.check;

import dev.retag.engine.Words;
import dev.retag.engine.pace.Pacer;
import dev.retag.engine.plan.Finding;
import dev.retag.engine.plan.FindingCode;
import dev.retag.engine.plan.Plan;
import dev.retag.engine.redis.cluster.Cluster;
import dev.retag.engine.redis.cluster.KeyScan;
import dev.retag.engine.redis.wire.ServerError;
import dev.retag.engine.survey.Examples;
import dev.retag.engine.survey.KeySurvey;
import java.util.List;
import java.util.Optional;

/** Looks for matching keys outside the URL's database, which a Valkey 9 cluster can have. A job leaves them alone. */
final class OtherDatabases {
    private OtherDatabases() {}

    static Optional<Finding> finding(Cluster source, Plan plan, Pacer pacer) {
        KeyScan.Scope scope = KeyScan.Scope.of(plan.mapping().sources());
        Examples found = new Examples();
        for (int database : inUse(source, scope)) {
            try (Cluster other = Cluster.connect(source.access().withDatabase(database), source.stop())) {
                found.addAll(other.retrying(() -> matches(other, scope, plan, pacer)));
            } catch (ServerError e) {
                found.illustrate(() -> "database " + database + " has keys, and cannot be searched: " + e.reply());
            }
        }
        if (found.examples().isEmpty()) {
            return Optional.empty();
        }
        return Optional.of(FindingCode.OTHER_DATABASE.found(
                plan,
                "The job covers only database " + source.access().database() + ", and the rules "
                        + (found.isEmpty() ? "may match keys" : "match " + Words.count(found.count(), "key"))
                        + " in others. Those keep their old names.",
                "Add other-database to \"accept\", and run the job once for each database that is to be split, with"
                        + " its number in the URL, as in redis://HOST:PORT/1.",
                found.count(),
                found.examples()));
    }

    private static List<Integer> inUse(Cluster source, KeyScan.Scope scope) {
        return source.retrying(() -> source.topology().primariesOf(scope.slots()).stream()
                .flatMap(node -> source.info(node, "keyspace").fields().keySet().stream())
                .filter(field -> field.matches("db\\d+"))
                .map(field -> Integer.parseInt(field.substring(2)))
                .filter(database -> database != source.access().database())
                .distinct()
                .sorted()
                .toList());
    }

    private static Examples matches(Cluster other, KeyScan.Scope scope, Plan plan, Pacer pacer) {
        Examples found = new Examples();
        KeySurvey.pages(
                other,
                scope,
                pacer,
                keys -> keys.stream()
                        .filter(key -> plan.mapping().forward(key) != null)
                        .forEach(key -> found.add(
                                () -> key + " in database " + other.access().database())));
        return found;
    }
}
