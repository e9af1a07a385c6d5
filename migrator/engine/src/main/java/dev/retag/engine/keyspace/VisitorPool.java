package dev.retag.engine.keyspace;

import dev.retag.engine.Workers;
import dev.retag.engine.pace.Pacer;

/** The workers that run a visitor's batches: as many at once as the pace allows, and none while it drains its backlog. */
final class VisitorPool implements AutoCloseable {
    private final Workers workers = new Workers();
    private final Pacer pacer;
    private final KeyListing.Visitor visitor;

    VisitorPool(Pacer pacer, KeyListing.Visitor visitor) {
        this.pacer = pacer;
        this.visitor = visitor;
    }

    Pacer pacer() {
        return pacer;
    }

    KeyListing.Visitor visitor() {
        return visitor;
    }

    void submit(Runnable batch) {
        drainIfWanted();
        workers.submit(visitor.deletesUnread() ? pacer.deletesAtOnce() : pacer.batchesAtOnce(), batch);
    }

    void drainIfWanted() {
        if (visitor.wantsToDrain()) {
            workers.await();
            visitor.drainBacklog();
        }
    }

    /** Waits for every batch, and throws the first failure. */
    void await() {
        workers.await();
    }

    @Override
    public void close() {
        workers.close();
    }
}
