package dev.retag.engine.redis.cluster;

import dev.retag.client.names.Key;
import dev.retag.engine.redis.wire.Command;
import dev.retag.engine.redis.wire.Link;
import dev.retag.engine.redis.wire.ServerError;
import dev.retag.engine.redis.wire.ServerReply;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Finds out whether commands would be allowed, without running them. Each node keeps its own users. */
public final class Rights {
    private static final Pattern NOT_OFFERED =
            Pattern.compile("(?is)ERR .*(unknown|unsupported|not (allowed|supported|available)|disabled).*");

    private static final Set<String> WITH_SUBCOMMANDS =
            Set.of("CLIENT", "CLUSTER", "MEMORY", "OBJECT", "XGROUP", "XINFO");

    /** Whether a command that the server does not have counts as refused. */
    private enum Need {
        REQUIRED,
        IF_KNOWN
    }

    private Rights() {}

    /**
     * Names each of these that the user may not run or the server lacks. A server checks a command's rights when it is
     * queued, so each is queued in a transaction that is never executed: the caller must close the link afterwards.
     *
     * @param ifKnown commands that a server need not have
     */
    public static Set<String> refusedCommands(Link link, List<Command> required, List<Command> ifKnown) {
        // WATCH cannot be queued, and does no harm.
        Map<Boolean, List<Command>> byWatch = required.stream()
                .collect(Collectors.partitioningBy(command -> command.toString().equals("WATCH")));
        Set<String> missing = refused(link, byWatch.getOrDefault(true, List.of()), Need.REQUIRED);
        // An empty transaction first. Outside the second one, the commands would really run.
        List<Command> opening = List.of(Command.of("MULTI"), Command.of("EXEC"), Command.of("MULTI"));
        List<ServerReply> opened = link.served(link.callAll(opening));
        for (int i = 0; i < opening.size(); i++) {
            if (opened.get(i).isError()) {
                missing.add(opening.get(i).toString());
                return missing;
            }
        }
        missing.addAll(refused(link, byWatch.getOrDefault(false, List.of()), Need.REQUIRED));
        missing.addAll(refused(link, ifKnown, Need.IF_KNOWN));
        return missing;
    }

    private static Set<String> refused(Link link, List<Command> commands, Need need) {
        Set<String> missing = new LinkedHashSet<>();
        List<ServerReply> replies = link.callAll(commands);
        for (int i = 0; i < replies.size(); i++) {
            ServerReply reply = replies.get(i);
            Command command = commands.get(i);
            if (isAboutKeys(reply)) {
                missing.add("keys such as " + command.keys().get(0));
            } else if (reply.isError("NOPERM") && reply.error().contains("channel")) {
                missing.add("the channel " + Key.of(command.word(1)));
            } else if (reply.isError("NOPERM")
                    || (need == Need.REQUIRED
                            && NOT_OFFERED.matcher(reply.error()).matches())) {
                missing.add(
                        WITH_SUBCOMMANDS.contains(command.toString())
                                ? command + " " + Key.of(command.word(1))
                                : command.toString());
            }
        }
        return missing;
    }

    /** Those that the user may not both read and write. A server checks that before it looks at their slots. */
    public static List<Key> refusedKeys(Link link, List<Key> keys) {
        if (keys.isEmpty()
                || !isAboutKeys(link.callAll(List.of(declaring(keys))).get(0))) {
            return List.of();
        }
        List<ServerReply> replies =
                link.callAll(keys.stream().map(key -> declaring(List.of(key))).toList());
        List<Key> refused = new ArrayList<>();
        for (int i = 0; i < keys.size(); i++) {
            if (isAboutKeys(replies.get(i))) {
                refused.add(keys.get(i));
            }
        }
        return refused;
    }

    private static Command declaring(List<Key> keys) {
        Command nothing = Command.of("EVAL", "return 0", keys.size());
        keys.forEach(nothing::add);
        return nothing;
    }

    /** Whether the server keeps TIME from scripts, as some services do although they offer the command. */
    public static boolean hidesTimeFromScripts(Link link, Key scratch) {
        ServerReply reply = link.callAll(List.of(Command.of("EVAL", "return redis.call('TIME')", 1, scratch)))
                .get(0);
        return reply.isError("ERR") && !ServerError.isDenial(reply.error());
    }

    static boolean isAboutKeys(ServerReply reply) {
        return reply.isError("NOPERM") && reply.error().matches("(?s).*access .*\\bkeys?\\b.*");
    }
}
