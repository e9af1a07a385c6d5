package dev.retag.proxy.exec.split;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.retag.proxy.exec.Executor;
import dev.retag.proxy.exec.Multi;
import dev.retag.proxy.io.Futures;
import dev.retag.proxy.resp.Receiver;
import dev.retag.proxy.resp.Reply;
import dev.retag.proxy.resp.Request;
import dev.retag.proxy.upstream.Login;
import dev.retag.proxy.upstream.NodeConnection;
import dev.retag.proxy.upstream.SharedPool;
import dev.retag.redis.CommandSpec;
import dev.retag.redis.CommandTable;
import dev.retag.redis.journal.CountedWords;
import dev.retag.redis.journal.JournalKeys;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A client's ACL must refuse an operation before its first write, although the other parts go to other nodes later.
 * Redis 7.0 and later judge those parts in the same step as the main one. For 6.2, and once for the journal's own
 * commands, they are queued in a transaction that is then made to fail.
 */
final class SplitRights {
    private static final int LONGEST_KEPT = 32;
    private static final int MAX_WORDS = 2001;
    private static final String KEY = JournalKeys.scratch(0, "probe");

    /** What an operation needs beside its own commands. */
    enum Need {
        JOURNAL(
                "WATCH @,EVAL return 1 @,TIME,LRANGE @ 0 0,RPUSH @ 0,LSET @ 0 0,LREM @ 0 0,SET @ 0,GET @,APPEND @ 0,UNLINK @,HSET @ 0 0,HDEL @ 0,HEXISTS @ 0"),
        COPIES("EVAL return 1 @,MEMORY USAGE @,PTTL @,TYPE @,DUMP @,RESTORE @ 0 0,RENAME @ @,PEXPIREAT @ 0,UNLINK @");

        private final String commands;

        Need(String commands) {
            this.commands = commands;
        }

        List<List<String>> commands() {
            return Stream.of(commands.replace("@", KEY).split(",", -1))
                    .map(command -> List.of(command.split(" ", -1)))
                    .toList();
        }
    }

    private SplitRights() {}

    /** OK, or the error that says which right is missing. */
    static CompletableFuture<Reply> require(Executor client, Need need) {
        SharedPool pool = client.connections().pool();
        if (client.services().journal().isDenied()) {
            return completedFuture(client.refuse(
                    "operations across tags",
                    "the proxy's own user may not write the journal. Give it the rights in docs/access.md"));
        }
        if (pool.isKnownAllowed(need.name())) {
            return completedFuture(Reply.OK);
        }
        Login login = client.connections().login();
        return probe(client, need.commands()).thenApply(verdict -> {
            if (!verdict.isError("NOPERM")) {
                pool.noteRight(need.name(), !verdict.isError());
                return verdict;
            }
            String missing = "~retag:journal:* and "
                    + need.commands().stream()
                            .map(command -> "+" + command.get(0).toLowerCase(Locale.ROOT))
                            .distinct()
                            .collect(Collectors.joining(" "))
                    + " +multi +exec";
            client.services().observer().lacksRight(client.naming().jobs(), login, List.of(), missing);
            return Reply.refusal("NOPERM", "an operation across tags needs " + missing);
        });
    }

    /** Judges the parts now if the node cannot do so with the main part. */
    static CompletableFuture<Reply> checkFirst(Executor client, List<List<String>> parts) {
        boolean nodeCan = client.services().commands().find(Request.of("fcall")) != null;
        return nodeCan || parts.isEmpty() ? completedFuture(Reply.OK) : probe(client, parts);
    }

    private static CompletableFuture<Reply> probe(Executor client, List<List<String>> commands) {
        SharedPool pool = client.connections().pool();
        return Futures.unlessError(
                client.askWhetherMultiIsAllowed(),
                ok -> client.askAny(node -> {
                    NodeConnection connection = pool.shared().to(node);
                    return Futures.unlessError(connection.opened(), opened -> {
                        connection.send(Multi.MULTI, Receiver.IGNORE);
                        List<CompletableFuture<Reply>> queued = commands.stream()
                                .map(command -> connection.ask(Request.of(command)))
                                .toList();
                        // With no arguments it cannot be queued, so the EXEC runs nothing.
                        connection.send(Request.of("GET"), Receiver.IGNORE);
                        connection.send(Request.of("EXEC"), Receiver.IGNORE);
                        return Futures.all(queued)
                                .thenApply(replies -> replies.stream()
                                        .filter(reply -> reply.isError("NOPERM") || reply.isRefusal())
                                        .findFirst()
                                        .orElse(Reply.OK));
                    });
                }));
    }

    /** The command without its long values, which an ACL does not look at. */
    static List<String> outline(CommandTable commands, Request request) {
        CommandSpec spec = commands.find(request);
        Set<Integer> keys = spec == null
                ? Set.of()
                : IntStream.of(spec.keyPositions(request)).boxed().collect(Collectors.toSet());
        return IntStream.range(0, Math.min(request.size(), MAX_WORDS))
                .mapToObj(at -> keys.contains(at) || request.length(at) <= LONGEST_KEPT ? request.text(at) : "")
                .toList();
    }

    /** As rights.lua reads them. */
    static String forScript(List<List<String>> checks) {
        return checks.stream()
                .map(command ->
                        CountedWords.write(List.of(Integer.toString(command.size()))) + CountedWords.write(command))
                .collect(Collectors.joining());
    }
}
