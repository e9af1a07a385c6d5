package dev.retag.engine.switchover;

import dev.retag.engine.Clock;
import dev.retag.engine.redis.wire.TransientFault;

/** Copies that settle nothing while an operation across tags has an entry open, such as one of a proxy that has died. */
public record JournalFirst(Copies copies, Journal journal, Clock clock) implements Copies {
    public interface Journal {
        /**
         * Finishes the entries that are old enough to be abandoned. A live proxy is still at work on the younger ones.
         */
        void finishOld();

        /** Throws {@link TransientFault} if one stays open. */
        void finishAll();
    }

    @Override
    public void catchUp() {
        copies.catchUp();
    }

    /** Looking in every slot takes part of the hold. */
    @Override
    public void rehearse(long budgetMs) {
        journal.finishOld();
        long began = clock.millis();
        journal.finishOld();
        copies.rehearse(budgetMs == 0 ? 0 : Math.max(budgetMs / 2, budgetMs - (clock.millis() - began)));
    }

    @Override
    public void settle(Runnable inTime) {
        journal.finishAll();
        copies.settle(inTime);
    }

    @Override
    public void replicate() {
        copies.replicate();
    }

    @Override
    public void confirmQuiet(Runnable inTime) {
        copies.confirmQuiet(inTime);
    }
}
