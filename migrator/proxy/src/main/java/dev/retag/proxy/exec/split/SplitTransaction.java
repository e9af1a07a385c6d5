package dev.retag.proxy.exec.split;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.retag.proxy.exec.Attempt;
import dev.retag.proxy.exec.Executor;
import dev.retag.proxy.exec.Lane;
import dev.retag.proxy.exec.MappedCommand;
import dev.retag.proxy.exec.Multi;
import dev.retag.proxy.exec.transaction.Watch;
import dev.retag.proxy.io.Futures;
import dev.retag.proxy.journal.JournalWriter;
import dev.retag.proxy.resp.Frames;
import dev.retag.proxy.resp.Receiver;
import dev.retag.proxy.resp.Reply;
import dev.retag.proxy.resp.Request;
import dev.retag.proxy.route.Placement;
import dev.retag.proxy.route.Statement;
import dev.retag.proxy.script.Prelude;
import dev.retag.proxy.upstream.FutureReply;
import dev.retag.proxy.upstream.NodeConnection;
import dev.retag.redis.journal.Deferred;
import dev.retag.redis.journal.Entry;
import dev.retag.redis.journal.Header;
import dev.retag.redis.journal.JournalKeys;
import dev.retag.redis.lua.LuaFiles;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** An MSET, or a transaction whose commands each stay in one tag or go tag by tag. */
public final class SplitTransaction {
    private static final String CHECK = "local R = redis " + LuaFiles.oneLine(Prelude.class, "rights.lua") + " "
            + LuaFiles.oneLine(Step.class, "check.lua");

    /** A command, or its share for one place. {@code group} has the indexes of that share's keys. */
    private static final class Piece {
        final List<Integer> group;
        final Placement keys;
        final Statement statement;
        final MappedCommand mapped;
        Reply reply = Landing.REPLY_LOST;

        Piece(List<Integer> group, Statement statement, Placement keys, MappedCommand mapped) {
            this.group = group;
            this.statement = statement;
            this.keys = keys;
            this.mapped = mapped;
        }
    }

    private final Executor client;
    private final List<Statement> statements;
    private final List<Watch> watches;
    private final Placement keys;
    private final Lane lane;
    private final List<List<Piece>> piecesByStatement = new ArrayList<>();
    private final List<Piece> main = new ArrayList<>();
    private final List<Piece> journalled = new ArrayList<>();
    private final Map<Integer, List<Piece>> readOnly = new LinkedHashMap<>();
    private final List<Deferred> deferred = new ArrayList<>();
    private final List<List<String>> checks = new ArrayList<>();
    private JournalWriter.@Nullable NewEntry written;
    private FutureReply checked = new FutureReply();

    public SplitTransaction(
            Executor client, List<Statement> statements, List<Watch> watches, Placement keys, Lane lane) {
        this.client = client;
        this.statements = statements;
        this.watches = watches;
        this.keys = keys;
        this.lane = lane;
        statements.forEach(statement -> piecesByStatement.add(divide(statement)));
        piecesByStatement.stream().flatMap(List::stream).forEach(piece -> {
            boolean here = piece.keys.size() == 0 || piece.keys.place() == keys.place();
            (here ? main : readOnly.computeIfAbsent(piece.keys.place(), any -> new ArrayList<>())).add(piece);
        });
        readOnly.values()
                .forEach(part -> part.forEach(piece -> checks.add(
                        SplitRights.outline(client.services().commands(), Request.of(piece.mapped.frames())))));
        readOnly.values()
                .removeIf(part -> part.stream().anyMatch(piece -> piece.statement.writes()) && journalled.addAll(part));
        // A client hears of its own errors in the EXEC's reply, as from a server. They are no failure of the journal's.
        journalled.forEach(piece -> deferred.add(new Deferred(
                Header.key(piece.keys.place(), piece.keys.main().live()),
                false,
                Request.of(piece.mapped.frames()).words())));
    }

    private List<Piece> divide(Statement statement) {
        Placement all = Placement.of(keys.naming(), statement.keys());
        List<List<Integer>> groups =
                all.isCrossSlot() ? List.copyOf(all.byPlace().values()) : List.of(List.of());
        return groups.stream()
                .map(group -> {
                    Statement share = all.isCrossSlot() ? statement.only(group) : statement;
                    Placement own = all.isCrossSlot() ? Placement.of(keys.naming(), share.keys()) : all;
                    return new Piece(
                            group,
                            share,
                            own,
                            MappedCommand.inTransaction(client, share, own, own.size() == 0 ? keys : own));
                })
                .toList();
    }

    /** Gives the reply to EXEC, or the error with which the node refused to queue a command. */
    public CompletableFuture<Reply> run() {
        boolean buildsNames = statements.stream().anyMatch(Statement::buildsNames);
        return Futures.unlessError(
                Futures.unlessError(
                        SplitRights.require(client, SplitRights.Need.JOURNAL),
                        ok -> SplitRights.checkFirst(client, checks)),
                ok -> Step.admitted(keys, buildsNames, true, this::sendMain)
                        .then(this::afterMain)
                        .run(client, lane)
                        .thenApply(reply -> {
                            cancelEntry();
                            return reply;
                        }));
    }

    /** It follows no ASK, which would not cover the check. The journal's keys would make it wait for the slot anyway. */
    private void sendMain(NodeConnection to, boolean asking, Multi multi, Receiver last) {
        boolean again = written != null || checked.isDone();
        if (!watches.isEmpty()
                && (again
                        || !watches.stream()
                                .allMatch(watch -> watch.connection().equals(to)))) {
            last.fail(Reply.nilArray(client.protocol()));
            return;
        }
        List<Frames> commands = new ArrayList<>(
                main.stream().map(piece -> piece.mapped.frames()).toList());
        if (!deferred.isEmpty()) {
            String text = Deferred.write(deferred);
            List<String> names = journalled.stream()
                    .flatMap(piece -> piece.keys.all().stream())
                    .map(key -> Header.key(key.place(), key.live()))
                    .distinct()
                    .toList();
            JournalWriter.NewEntry entry =
                    written != null ? written : client.services().journal().open(keys.place(), names, text);
            written = entry;
            commands.add(Request.of("LRANGE", JournalKeys.journal(keys.place()), "0", "-1"));
            commands.add(Request.of(
                    "SET", JournalKeys.commands(keys.place(), entry.header().id()), Entry.PREFIX + text));
            commands.add(Request.of(
                    "RPUSH", JournalKeys.journal(keys.place()), entry.header().text()));
        }
        String scratch = JournalKeys.scratch(keys.place(), "check");
        checked = new FutureReply();
        to.send(Request.of("WATCH", scratch), Receiver.IGNORE);
        to.send(Request.of("EVAL", CHECK, "1", scratch, SplitRights.forScript(checks)), checked);
        multi.send(to, false, commands, last);
    }

    private void cancelEntry() {
        if (written != null) {
            client.services().journal().cancel(written);
            written = null;
        }
    }

    private CompletableFuture<Reply> afterMain(Reply exec) {
        JournalWriter.NewEntry entry = written;
        Reply check = checked.getNow(Reply.NOTHING);
        if (exec.isRefusal() && entry != null) {
            written = null;
            client.services().journal().leave(entry);
        }
        if (!exec.isAggregate()) {
            // With no watch of the client's, a null means that another user's refusal touched the scratch name.
            return completedFuture(
                    !exec.isNil()
                            ? exec
                            : check.isError("NOPERM") ? check : watches.isEmpty() ? Attempt.ROUTE_AGAIN : exec);
        }
        written = null;
        client.services().countSplit();
        List<Reply> results = exec.items();
        take(main, results);
        List<CompletableFuture<Reply>> parts = new ArrayList<>();
        readOnly.forEach((place, part) -> parts.add(Step.at(
                        place,
                        false,
                        (to, asking, multi, last) -> multi.send(
                                to,
                                asking,
                                part.stream()
                                        .map(piece -> piece.mapped.frames())
                                        .toList(),
                                last))
                .run(client, lane)
                .thenApply(reply -> {
                    take(part, reply.isAggregate() ? reply.items() : Collections.nCopies(part.size(), reply));
                    return Reply.OK;
                })));
        if (entry != null) {
            // With no time, the guard finds the part late, and the entry is read again.
            long readAt = check.isString() ? check.number() : 0;
            parts.add(Landing.land(
                            client,
                            entry,
                            new Entry(
                                    keys.place(),
                                    entry.header(),
                                    deferred,
                                    readAt,
                                    Entry.headers(results.get(main.size()))),
                            lane)
                    .thenApply(result -> {
                        take(journalled, result.replies());
                        return result.error() != null && result.error().isRefusal() ? result.error() : Reply.OK;
                    }));
        }
        return Futures.unlessError(
                Futures.allOk(parts),
                ok -> completedFuture(Reply.array(IntStream.range(0, statements.size())
                        .mapToObj(this::replyTo)
                        .toList())));
    }

    private static void take(List<Piece> pieces, List<Reply> replies) {
        for (int i = 0; i < pieces.size(); i++) {
            Piece piece = pieces.get(i);
            boolean known = replies.get(i).equals(Landing.REPLY_LOST)
                    && piece.statement.request().is(0, "mset");
            piece.reply = known ? Reply.OK : piece.mapped.reply(replies.get(i));
        }
    }

    private Reply replyTo(int index) {
        List<Piece> pieces = piecesByStatement.get(index);
        return pieces.size() == 1
                ? pieces.get(0).reply
                : statements
                        .get(index)
                        .merge(
                                pieces.stream().map(piece -> piece.group).toList(),
                                pieces.stream().map(piece -> piece.reply).toList());
    }
}
