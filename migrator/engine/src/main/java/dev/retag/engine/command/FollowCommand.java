package dev.retag.engine.command;

import dev.retag.client.names.SlotSet;
import dev.retag.engine.Exit;
import dev.retag.engine.RetagException;
import dev.retag.engine.job.CommandContext;
import dev.retag.engine.job.Heartbeat;
import dev.retag.engine.job.JobControl;
import dev.retag.engine.job.Requests;
import dev.retag.engine.job.Switchover;
import dev.retag.engine.job.WaveSync;
import dev.retag.engine.plan.FindingCode;
import dev.retag.engine.plan.Plan;
import dev.retag.engine.state.Change;
import dev.retag.engine.state.Field;
import dev.retag.engine.state.JobLock;
import dev.retag.engine.state.JobState;
import dev.retag.engine.state.Json;
import dev.retag.engine.state.Phase;
import dev.retag.engine.switchover.HoldOptions;
import dev.retag.engine.sync.Sync;
import java.time.Duration;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** {@code run --follow}: keeps the copies current, and carries out the cutover when asked. */
record FollowCommand(
        JobControl control,
        RunCommand copying,
        CutoverCommand cutover,
        Heartbeat heartbeat,
        Plan plan,
        CommandContext context) {
    private static final Logger LOG = LoggerFactory.getLogger(FollowCommand.class);
    private static final long WATCH_EVERY_MS = 1_000;
    private static final long PASS_WITHOUT_FEED_EVERY_MS = 30_000;

    /** Another command asks for the lock. */
    private static final class LockWanted extends RuntimeException {}

    void run(int waves) {
        SlotSet switched = control.state().switched();
        context.throttle().interruptWith(() -> {
            Requests.Request request = Requests.standing(heartbeat.heard());
            if (request != null && request.holding() == null) {
                throw new LockWanted();
            }
        });
        for (int asked = waves; ; asked = 0) {
            try {
                copying.copyThen(asked, RunCommand.Then.VERIFY, this::follow);
                return;
            } catch (LockWanted e) {
                if (!lendLock(switched)) {
                    return;
                }
            }
        }
    }

    /** Returns after a cutover. */
    private void follow(WaveSync wave) {
        Sync sync = wave.sync();
        heartbeat.followingWhile(sync::isVerified);
        wave.searchReferencesFirst();
        wave.verify();
        long watchedAt = context.clock().millis();
        long passedAt = watchedAt;
        String served = "";
        while (true) {
            JobState heard = heartbeat.heard();
            Requests.Request request = Requests.standing(heard);
            if (request != null
                    && request.holding() != null
                    && !heard.text(Field.REQUEST_ID).equals(served)) {
                served = heard.text(Field.REQUEST_ID);
                if (serve(wave, served, request, request.holding())) {
                    return;
                }
            }
            context.clock().sleep(WaveSync.BETWEEN_DRAINS);
            sync.follow();
            if (context.clock().millis() - watchedAt > WATCH_EVERY_MS) {
                watchedAt = context.clock().millis();
                wave.watchGate();
                wave.markSyncedIfClean();
                wave.followHolders();
                cutover.checks().refuseOverlap();
            }
            if (!sync.isTracking() && context.clock().millis() - passedAt > PASS_WITHOUT_FEED_EVERY_MS) {
                sync.close();
                sync.finish();
                passedAt = context.clock().millis();
            }
        }
    }

    private boolean serve(WaveSync wave, String id, Requests.Request request, HoldOptions holding) {
        LOG.info("Cutover requested by {}", request.who());
        Plan theirs = new Plan(
                plan.job(),
                plan.mapping(),
                request.accept(),
                request.rewrites(),
                control.state().relaxations());
        context.totals().forgetFindings();
        Exit exit = Exit.DONE;
        String message = "";
        try {
            FindingCode code = FindingCode.STORED_REFERENCE;
            if (theirs.refusesStoredNames()
                    && (!plan.refusesStoredNames() || !plan.casesOf(code).equals(theirs.casesOf(code)))) {
                throw RetagException.refused(
                        "The following runner's plan rewrites names or accepts stored-reference differently, and it"
                                + " has looked only for the rest. Stop it and cut over again, or restart it with this plan.");
            }
            wave.searchReferences(theirs, request.references());
            cutover.switchWave(wave, new Switchover.Order(holding, theirs, request.who(), id));
        } catch (RetagException e) {
            copying.stop().check();
            exit = e.exit();
            message = String.valueOf(e.getMessage());
            LOG.warn("{}", message);
            wave.announce("following");
        }
        Requests.Answer answer =
                new Requests.Answer(exit, message, context.totals().report(control.state()));
        control.update(new Change().set(Field.ANSWER, Json.write(answer)).set(Field.ANSWER_ID, id));
        // What failed may have come after the commit, and then there is nothing left to follow.
        return control.known().phase() == Phase.SWITCHED;
    }

    /** Waits for the borrower to end. True, with the lock held again, if the same wave is still there to follow. */
    private boolean lendLock(SlotSet switched) {
        LOG.info("Another command has the job for now");
        control.unlock();
        context.totals().forgetFindings();
        while (true) {
            context.clock().sleep(Duration.ofMillis(200));
            JobState state = control.state();
            if (!state.switched().equals(switched)) {
                return false;
            }
            Requests.Request request = Requests.standing(state);
            if ((request == null || request.holding() != null)
                    && state.liveRunners().isEmpty()) {
                try {
                    state = control.lock();
                    // A borrower that died with the writers held must be run again first, and needs the lock for that.
                    return state.phase().isOpen()
                            && state.switched().equals(switched)
                            && state.unfinishedHooks() == null;
                } catch (JobLock.Busy e) {
                    LOG.debug("The lock was taken again", e);
                }
            }
        }
    }
}
