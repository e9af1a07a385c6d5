package dev.retag.proxy.journal;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.retag.client.names.Slots;
import dev.retag.proxy.io.Futures;
import dev.retag.proxy.resp.Reply;
import dev.retag.proxy.resp.Request;
import dev.retag.proxy.route.Node;
import dev.retag.proxy.upstream.Backend;
import dev.retag.proxy.upstream.NodeConnection;
import dev.retag.proxy.upstream.Purpose;
import dev.retag.redis.journal.JournalNodes;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** The journal's blocking calls, made of the proxy's own connections. */
final class ControlNodes implements JournalNodes {
    private final Backend control;
    private final BooleanSupplier usesTarget;

    ControlNodes(Backend control, BooleanSupplier usesTarget) {
        this.control = control;
        this.usesTarget = usesTarget;
    }

    @Override
    public int places() {
        return usesTarget.getAsBoolean() && control.clusters().hasTarget() ? 2 * Slots.COUNT : Slots.COUNT;
    }

    @Override
    public List<Reply> each(List<Placed> commands) {
        return await(
                commands.size(),
                () -> commands.stream()
                        .map(command -> {
                            Node owner = control.topology().owner(command.place());
                            // A node that is down must not hold up the work in other slots.
                            return owner != null && control.isTroubled(owner)
                                    ? completedFuture(Reply.refusal(owner + " does not answer"))
                                    : control.askAsProxy(command.place(), Request.of(command.words()));
                        })
                        .toList());
    }

    /** On a connection of its own, since a transaction must not be mixed with the proxy's other commands. */
    @Override
    public List<Reply> together(int place, List<List<String>> commands) {
        return await(commands.size(), () -> {
            Node owner = control.topology().owner(place);
            if (owner == null) {
                return commands.stream()
                        .map(command -> completedFuture(Reply.refusal("no node serves the slot")))
                        .toList();
            }
            NodeConnection connection =
                    control.connect(owner, control.ownLogin(owner, 2), Purpose.of(Purpose.Kind.CONTROL, push -> false));
            CompletableFuture<List<Reply>> replies = connection
                    .opened()
                    .thenCompose(opened -> Futures.all(commands.stream()
                            .map(command -> connection.ask(Request.of(command)))
                            .toList()));
            Futures.then(replies, all -> connection.retire());
            return IntStream.range(0, commands.size())
                    .mapToObj(i -> replies.thenApply(all -> all.get(i)))
                    .toList();
        });
    }

    private List<Reply> await(int count, Supplier<List<CompletableFuture<Reply>>> asking) {
        return completedFuture(asking)
                .thenComposeAsync(ask -> Futures.all(ask.get()), control.loop()::execute)
                .completeOnTimeout(Collections.nCopies(count, Reply.refusal("the node does not answer")), 30, SECONDS)
                .join();
    }
}
