package dev.retag.engine.job;

import dev.retag.engine.state.Direction;
import dev.retag.engine.switchover.Copies;
import dev.retag.engine.switchover.HoldOptions;
import dev.retag.engine.switchover.Writers;
import java.util.Set;

/** A switch's copies and writers, with the steps of a rewrite between their own. */
final class RewritingSwitch implements Copies, Writers {
    private final Copies copies;
    private final Writers writers;
    private final Rewriting rewriting;
    private final WaveSync wave;
    private final HoldOptions holding;
    private Set<String> silent = Set.of();

    RewritingSwitch(Copies copies, Writers writers, Rewriting rewriting, WaveSync wave, HoldOptions holding) {
        this.copies = copies;
        this.writers = writers;
        this.rewriting = rewriting;
        this.wave = wave;
        this.holding = holding;
    }

    @Override
    public void catchUp() {
        copies.catchUp();
    }

    @Override
    public void rehearse(long budgetMs) {
        wave.keepingUp(
                () -> rewriting.refuseIfUnfit(rewriting.prepare(wave.direction() == Direction.CUTOVER), holding));
        copies.rehearse(budgetMs);
    }

    /** The hold command may be what stops the gate's clients. */
    @Override
    public void hold() {
        writers.hold();
        silent = rewriting.requireNoClients();
    }

    @Override
    public void settle(Runnable inTime) {
        copies.settle(inTime);
    }

    @Override
    public void replicate() {
        copies.replicate();
    }

    @Override
    public void confirmQuiet(Runnable inTime) {
        rewriting.confirm(silent, inTime);
        copies.confirmQuiet(inTime);
    }

    @Override
    public void switchAndRelease() {
        rewriting.complete();
        writers.switchAndRelease();
    }

    @Override
    public void abandon() {
        writers.abandon();
    }
}
