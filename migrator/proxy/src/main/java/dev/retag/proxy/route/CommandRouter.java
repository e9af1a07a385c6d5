package dev.retag.proxy.route;

import dev.retag.client.names.Key;
import dev.retag.proxy.resp.Reply;
import dev.retag.proxy.resp.Request;
import dev.retag.redis.CommandTable;
import dev.retag.redis.split.KeyUse;
import dev.retag.redis.split.Parting;
import dev.retag.redis.split.Tie;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Decides the route of a command or a transaction. */
public final class CommandRouter {
    private static final Reply CROSS_SLOT = Reply.error("CROSSSLOT Keys in request don't hash to the same slot");

    private CommandRouter() {}

    /** @param database the one in which names are mapped */
    public static CommandRoute route(Statement statement, Naming naming, int database) {
        if (statement.treatment() == Treatment.SHARD_PUBLISH) {
            return new CommandRoute.Single(
                    Placement.at(naming, statement.request().argument(1).slot()), false);
        }
        Placement keys = Placement.of(naming, statement.keys());
        CommandRoute.Refuse refusal = refusal(statement, keys, database);
        if (refusal != null) {
            return refusal;
        }
        if (!keys.isCrossSlot()) {
            return new CommandRoute.Single(keys, statement.buildsNames() && nearOldNames(keys));
        }
        return statement.splitting().needsNoPlan()
                ? new CommandRoute.Scatter(keys)
                : acrossTags(keys, statement.uses());
    }

    /** The watched keys count, and come first: a watch guards the EXEC only on its own node. */
    public static CommandRoute route(List<Key> watched, List<Statement> statements, Naming naming, int database) {
        Placement keys = Placement.of(
                naming,
                Stream.concat(watched.stream(), statements.stream().flatMap(each -> Stream.of(each.keys())))
                        .toArray(Key[]::new));
        boolean buildsNames = false;
        for (Statement statement : statements) {
            CommandRoute.Refuse refusal =
                    hasLimits(statement) ? refusal(statement, Placement.of(naming, statement.keys()), database) : null;
            if (refusal != null) {
                return new CommandRoute.Refuse(keys, refusal.error());
            }
            if (keys.size() == 0 && statement.treatment() == Treatment.SHARD_PUBLISH) {
                return route(statement, naming, database);
            }
            buildsNames |= statement.buildsNames();
        }
        return keys.isCrossSlot()
                ? acrossTags(
                        keys,
                        uses(watched, statements, key -> naming.locate(key).place()))
                : new CommandRoute.Single(keys, buildsNames && nearOldNames(keys));
    }

    /** @param home equal for keys that share a tag */
    public static List<KeyUse> uses(List<Key> watched, List<Statement> statements, Function<Key, ?> home) {
        return Stream.concat(
                        watched.stream().map(key -> new KeyUse(key, Tie.WATCHED, false)),
                        statements.stream()
                                .filter(each -> each.keys().length > 0)
                                .flatMap(each -> KeyUse.inTransaction(each.spec(), each.request(), home).stream()
                                        .limit(each.keys().length)))
                .toList();
    }

    /** Whether Lua that is given these keys can build an old name. */
    public static boolean nearOldNames(Placement keys) {
        Naming naming = keys.naming();
        return !naming.isEmpty()
                && (keys.size() == 0
                        || keys.moves()
                        || naming.mayHoldOldNames(keys.main().live().slot()));
    }

    private static CommandRoute acrossTags(Placement keys, List<KeyUse> uses) {
        Naming naming = keys.naming();
        if (!keys.isRenamed()
                || keys.all().stream()
                        .anyMatch(
                                key -> key.asked().slot() != keys.main().asked().slot())) {
            return new CommandRoute.Refuse(keys, CROSS_SLOT);
        }
        Parting parting = Parting.of(uses, key -> naming.locate(key).place(), naming::isIndependent);
        return parting instanceof Parting.Split split
                ? new CommandRoute.Split(keys.withMain(split.main()))
                : new CommandRoute.Refuse(
                        keys,
                        Reply.refusal(
                                "CROSSSLOT",
                                "the keys no longer share a slot, and " + ((Parting.Refused) parting).reason()));
    }

    private static boolean hasLimits(Statement statement) {
        return statement.treatment() == Treatment.SORT || statement.treatment() == Treatment.EXPORT;
    }

    private static CommandRoute.@Nullable Refuse refusal(Statement statement, Placement keys, int database) {
        if (!hasLimits(statement)) {
            return null;
        }
        boolean switched = keys.isRenamed()
                || (statement.treatment() == Treatment.SORT && keys.naming().anySwitched());
        String limit = switched ? limit(statement, keys, database) : null;
        return limit == null ? null : new CommandRoute.Refuse(keys, Reply.refusal(limit));
    }

    /** Why the command cannot work once its keys are switched, or null. */
    public static @Nullable String limit(Statement statement, Placement keys, int database) {
        Request request = statement.request();
        if (statement.treatment() == Treatment.SORT) {
            return IntStream.of(statement.spec().patternPositions(request))
                            .allMatch(at -> staysBeside(CommandTable.withoutField(request.argument(at)), keys))
                    ? null
                    : "the BY and GET patterns of SORT name keys that leave its slot. Read those keys in the application";
        }
        boolean exports = statement.treatment() == Treatment.EXPORT
                && keys.moves()
                && (!request.is(0, "copy")
                        || IntStream.range(3, request.size())
                                .anyMatch(at -> request.is(at, "db")
                                        && request.count(at + 1) >= 0
                                        && request.count(at + 1) != database));
        return exports
                ? statement.title() + " would carry a key's live name out of the job. Use DUMP and RESTORE"
                : null;
    }

    private static boolean staysBeside(Key pattern, Placement keys) {
        Location named = keys.naming().locate(pattern);
        String text = Naming.text(pattern);
        if (!named.moves()) {
            return !keys.moves() && !keys.naming().mayBeOld(text.substring(0, text.indexOf('*')));
        }
        return named.eventualHome().equals(keys.main().eventualHome())
                && !Naming.text(named.eventualHome().tag()).contains("*");
    }
}
