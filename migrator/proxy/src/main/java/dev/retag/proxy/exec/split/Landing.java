package dev.retag.proxy.exec.split;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.retag.proxy.exec.Executor;
import dev.retag.proxy.exec.Lane;
import dev.retag.proxy.io.Futures;
import dev.retag.proxy.journal.JournalKeeper;
import dev.retag.proxy.journal.JournalWriter;
import dev.retag.proxy.resp.Receiver;
import dev.retag.proxy.resp.Reply;
import dev.retag.proxy.resp.Request;
import dev.retag.proxy.route.Node;
import dev.retag.proxy.upstream.FutureReply;
import dev.retag.redis.journal.Entry;
import dev.retag.redis.journal.JournalKeys;
import dev.retag.redis.journal.Part;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Lands the parts of an entry that one of this client's operations has just written, all at once and as the client's
 * user. A part that has not landed in time is left to the {@link JournalKeeper}.
 */
public final class Landing {
    static final Reply REPLY_LOST = Reply.refusal("the command ran, but its reply was lost on the way from its node");

    private static final long LONGEST_PAUSE_MS = 100;
    private static final long SUSPECT_AFTER = SECONDS.toNanos(1);

    /**
     * What became of an entry's commands.
     *
     * @param replies one for each, in their order
     * @param error why the operation as a whole has failed, if it has
     */
    record Result(List<Reply> replies, @Nullable Reply error) {}

    private final Executor client;
    private final JournalWriter writer;
    private final JournalWriter.NewEntry written;
    private final Lane lane;
    private final long began;
    private final Reply[] replies;

    /** Whether every attempt got its node's reply. One that did not may still arrive, and must then find its marker. */
    private boolean allAnswered = true;

    private boolean unfinished;
    private @Nullable Reply error;

    private Landing(Executor client, JournalWriter.NewEntry written, Lane lane, int commands) {
        this.client = client;
        this.writer = client.services().journal();
        this.written = written;
        this.lane = lane;
        this.began = client.loop().nanoTime();
        this.replies = new Reply[commands];
        Arrays.fill(replies, REPLY_LOST);
    }

    static CompletableFuture<Result> land(Executor client, JournalWriter.NewEntry written, Entry entry, Lane lane) {
        Landing landing = new Landing(client, written, lane, entry.commands().size());
        List<Part> parts = entry.parts();
        return Futures.all(parts.stream().map(landing::land).toList()).thenApply(done -> landing.finish(entry, parts));
    }

    /** After a script: lands what its journal holds. With none, it has put nothing off. */
    static CompletableFuture<Result> landReported(
            Executor client, JournalWriter.NewEntry written, List<Reply> journal, Lane lane) {
        Entry entry = Entry.read(written.place(), journal);
        if (entry == null) {
            client.services().journal().cancel(written);
            return completedFuture(new Result(List.of(), null));
        }
        client.services().countSplit();
        return land(client, written, entry, lane);
    }

    /** After a script that failed, or whose reply was lost: it may have put off writes before that, and those stand. */
    public static CompletableFuture<Reply> afterError(
            Executor client, JournalWriter.NewEntry written, Reply failure, Lane lane) {
        if (failure.isRefusal()) {
            client.services().journal().leave(written);
            return completedFuture(failure);
        }
        return read(client, written, lane).thenCompose(found -> {
            if (found.isError("NOPERM")) {
                client.services().journal().cancel(written);
            } else if (found.isError()) {
                client.services().journal().leave(written);
            }
            return found.isError()
                    ? completedFuture(failure)
                    : landReported(client, written, found.items(), lane).thenApply(result -> failure);
        });
    }

    private static CompletableFuture<Reply> read(Executor client, JournalWriter.NewEntry written, Lane lane) {
        return Step.at(
                        written.place(),
                        false,
                        Step.command(
                                Entry.reading(written.place(), written.header().id())))
                .run(client, lane);
    }

    private CompletableFuture<Boolean> land(Part first) {
        Part[] part = {first};
        long[] pause = {0};
        return Futures.repeat(
                client.loop(),
                () -> send(part[0]).thenCompose(outcome -> {
                    long waited = client.loop().nanoTime() - began;
                    if (outcome != Part.Outcome.READ_AGAIN && outcome != Part.Outcome.TRY_AGAIN) {
                        return completedFuture(Optional.of(true));
                    }
                    if (waited > client.services().limits().maxWait().toNanos()) {
                        unfinished = true;
                        return completedFuture(Optional.of(false));
                    }
                    if (outcome == Part.Outcome.READ_AGAIN && waited > SUSPECT_AFTER) {
                        writer.suspect(written.place());
                    }
                    pause[0] = Math.min(LONGEST_PAUSE_MS, 2 * pause[0] + 1);
                    return client.loop()
                            .pause(pause[0])
                            .thenCompose(over -> outcome == Part.Outcome.TRY_AGAIN
                                    ? completedFuture(Optional.<Boolean>empty())
                                    : read(client, written, lane).thenApply(found -> {
                                        Entry again = found.isError()
                                                ? part[0].entry()
                                                : Entry.read(written.place(), found.items());
                                        if (again == null) {

                                            return Optional.of(true);
                                        }
                                        part[0] = again.parts().stream()
                                                .filter(each -> each.place() == first.place())
                                                .findFirst()
                                                .orElseThrow();
                                        return Optional.<Boolean>empty();
                                    }));
                }));
    }

    /** It follows no ASK, which would cover only one of its commands. It waits until the slot has moved. */
    private CompletableFuture<Part.Outcome> send(Part part) {
        FutureReply[] guard = {new FutureReply()};
        List<Request> commands = part.transaction().stream().map(Request::of).toList();
        Lane way = lane == Lane.SHARED
                ? client.connections()
                        .lane(true, commands.stream().mapToLong(Request::weight).sum())
                : lane;
        return Step.at(part.place(), true, (to, asking, multi, last) -> {
                    guard[0] = new FutureReply();
                    to.send(Request.of(part.watch()), Receiver.IGNORE);
                    to.send(Request.of(part.guard(Part.AS_WRITER)), guard[0]);
                    multi.send(to, false, commands, last);
                })
                .run(client, way)
                .thenCompose(exec -> {
                    Part.Outcome outcome = Part.outcome(guard[0].getNow(Reply.NOTHING), exec);
                    allAnswered &= !exec.isRefusal();
                    Optional<String> failure =
                            outcome == Part.Outcome.REFUSED ? Optional.of(exec.text()) : Optional.empty();
                    if (outcome == Part.Outcome.LANDED) {
                        List<Reply> results = exec.items();
                        IntStream.range(0, part.indexes().size())
                                .forEach(i -> replies[part.indexes().get(i)] = results.get(i));
                        failure = part.failure(results);
                    }
                    return failure.isEmpty() ? completedFuture(outcome) : keep(part, failure.get(), outcome);
                });
    }

    private CompletableFuture<Part.Outcome> keep(Part part, String why, Part.Outcome outcome) {
        error = error == null ? Reply.error(why) : error;
        if (outcome == Part.Outcome.REFUSED) {
            part.indexes().forEach(index -> replies[index] = Reply.error(why));
        }
        return client.services()
                .backend()
                .askAsProxy(JournalKeys.slotOf(JournalKeys.FAILED), Request.of(part.keeping(why)))
                .thenApply(kept -> outcome);
    }

    /** The client's reply does not wait for the entry to go. */
    private Result finish(Entry entry, List<Part> parts) {
        Node owner = client.services().backend().topology().owner(written.place());
        if (unfinished || owner == null) {
            writer.leave(written);
        } else {
            Futures.then(client.ask(owner, Request.of(Entry.closing(written.place(), entry.header()))), closed -> {
                if (closed.isError()) {
                    writer.leave(written);
                } else {
                    writer.close(
                            written,
                            allAnswered ? parts.stream().map(Part::place).toList() : List.of());
                }
            });
        }
        return new Result(
                List.of(replies),
                unfinished
                        ? Reply.refusal(
                                "the operation ran, but a node has not yet taken its writes to independent keys. They are journalled, and will follow. Do not repeat it")
                        : error);
    }
}
