package dev.retag.proxy.exec;

import dev.retag.proxy.io.Futures;
import dev.retag.proxy.resp.Reply;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** A command that the proxy answers itself, at once or in several steps. */
final class Task extends Call {
    private final Supplier<CompletableFuture<Reply>> steps;
    private final boolean exclusive;

    /** @param exclusive whether it sees or changes anything that the commands around it do */
    Task(Executor client, boolean exclusive, Supplier<CompletableFuture<Reply>> steps) {
        super(client);
        this.steps = steps;
        this.exclusive = exclusive;
    }

    @Override
    boolean isExclusive() {
        return exclusive;
    }

    @Override
    void start() {
        running();
        Futures.answer(steps, this::finish);
    }
}
