package dev.retag.proxy.exec;

import dev.retag.proxy.resp.Reply;

/** A command whose reply is known already. */
final class Answered extends Call {
    private final Reply known;

    Answered(Executor client, Reply known) {
        super(client);
        this.known = known;
    }

    @Override
    boolean isExclusive() {
        return false;
    }

    @Override
    void start() {
        finish(known);
    }
}
