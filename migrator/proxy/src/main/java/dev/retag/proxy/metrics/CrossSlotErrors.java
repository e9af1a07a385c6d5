package dev.retag.proxy.metrics;

import dev.retag.client.names.KeyShape;
import dev.retag.proxy.resp.Reply;
import dev.retag.proxy.route.JobNames;
import dev.retag.proxy.route.Location;
import dev.retag.proxy.route.Naming;
import dev.retag.proxy.route.Placement;
import dev.retag.proxy.route.Statement;
import dev.retag.proxy.route.Treatment;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Picks out the errors that an operation gets only because a switch has parted its keys. */
public final class CrossSlotErrors {
    private static final String FROM_PROXY = "CROSSSLOT retag proxy: ";
    private static final Pattern BUILT_NAME =
            Pattern.compile(FROM_PROXY + "the script uses (.*?), which is no longer", Pattern.DOTALL);

    /** What a node says to a function, or to a script that could not be given the prelude. */
    private static final Pattern FROM_NODE =
            Pattern.compile("cript attempted to access (a non local key|keys that do not hash to the same slot)");

    private static final int MAX_KEYS = 32;
    private static final int MAX_SHAPES = 6;
    private static final int LONGEST_PART = 120;

    private CrossSlotErrors() {}

    /** Looks at the reply to a command, or to a transaction of these statements. */
    public static void inspect(
            LoopMetrics metrics,
            List<Statement> statements,
            boolean transaction,
            Placement keys,
            Reply reply,
            Supplier<String> client) {
        String error = find(statements, transaction, keys, reply);
        if (error.isEmpty() || (statements.isEmpty() && !transaction)) {
            return;
        }
        List<Location> used = new ArrayList<>();
        Matcher built = BUILT_NAME.matcher(error);
        if (built.find()) {
            used.add(keys.naming().locate(Naming.key(built.group(1))));
        }
        used.addAll(keys.all().subList(0, Math.min(keys.size(), MAX_KEYS)));
        JobNames job = (used.stream().anyMatch(Location::moves) ? used : keys.all())
                .stream()
                        .map(Location::job)
                        .filter(Objects::nonNull)
                        .findFirst()
                        .or(() -> keys.naming().jobs().stream().reduce((earlier, later) -> later))
                        .orElse(null);
        if (job != null) {
            metrics.onCrossSlot(job.job(), describe(statements, transaction, used, job), cut(client.get()));
        }
    }

    /** The text of such an error, or empty. A script's error inside a transaction is one of its results. */
    private static String find(List<Statement> statements, boolean transaction, Placement keys, Reply reply) {
        if (reply.isError()) {
            String text = reply.text();
            return text.contains(FROM_PROXY)
                            || (keys.isRenamed() && FROM_NODE.matcher(text).find())
                    ? text
                    : "";
        }
        if (!transaction || !reply.isAggregate() || statements.stream().noneMatch(CrossSlotErrors::isLua)) {
            return "";
        }
        return reply.items().stream()
                .map(result -> find(statements, false, keys, result))
                .filter(text -> !text.isEmpty())
                .findFirst()
                .orElse("");
    }

    private static boolean isLua(Statement statement) {
        return statement.treatment() == Treatment.SCRIPT || statement.treatment() == Treatment.FUNCTION;
    }

    private static String describe(List<Statement> statements, boolean transaction, List<Location> keys, JobNames job) {
        String commands = statements.stream()
                .map(Statement::title)
                .distinct()
                .limit(MAX_SHAPES)
                .collect(Collectors.joining(" ", transaction ? "MULTI " : "", ""));
        return keys.stream()
                .map(key -> cut(KeyShape.of(key.asked(), job.mapping())))
                .distinct()
                .limit(MAX_SHAPES)
                .sorted()
                .collect(Collectors.joining(" ", cut(Naming.key(commands).toString()) + " ", ""));
    }

    private static String cut(String text) {
        return text.length() > LONGEST_PART ? text.substring(0, LONGEST_PART) + "..." : text;
    }
}
