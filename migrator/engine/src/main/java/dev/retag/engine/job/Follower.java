package dev.retag.engine.job;

import dev.retag.client.names.SlotSet;
import dev.retag.engine.Exit;
import dev.retag.engine.Progress;
import dev.retag.engine.RetagException;
import dev.retag.engine.copy.Workers;
import dev.retag.engine.cutover.Holding;
import dev.retag.engine.plan.Plan;
import dev.retag.engine.plan.ReferenceSearch;
import dev.retag.engine.state.Change;
import dev.retag.engine.state.Field;
import dev.retag.engine.state.JobState;
import dev.retag.engine.state.Json;
import dev.retag.engine.state.Lease;
import dev.retag.engine.sync.Sync;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** {@code run --follow}: keeps the copies current, and carries out the cutover when asked. */
final class Follower {
    static final String COMMAND = "run --follow";

    private static final Logger LOG = LoggerFactory.getLogger(Follower.class);
    private static final Duration BETWEEN_DRAINS = Duration.ofMillis(10);
    private static final long WATCH_EVERY = TimeUnit.SECONDS.toNanos(1);
    private static final long PASS_WITHOUT_FEED_EVERY = TimeUnit.SECONDS.toNanos(30);

    private final Session session;
    private String served = "";

    Follower(Session session) {
        this.session = session;
    }

    void run(int waves) {
        JobState state = new Copying(session).copy(waves);
        SlotSet switched = state.switched();
        while (Waves.isOpen(state) && state.switched().equals(switched)) {
            try (Syncing syncing = new Syncing(session, state.wave(), true)) {
                session.followingWhile(syncing.sync()::isVerified);
                syncing.searchReferences();
                syncing.verify();
                if (follow(syncing)) {
                    return;
                }
            }
            state = lendLock();
        }
    }

    /** True after a cutover; false when the lock is wanted. */
    private boolean follow(Syncing syncing) {
        Sync sync = syncing.sync();
        long watchedAt = System.nanoTime();
        long passedAt = watchedAt;
        while (true) {
            sync.follow();
            if (System.nanoTime() - watchedAt > WATCH_EVERY) {
                watchedAt = System.nanoTime();
                syncing.watchGate();
                syncing.markSyncedIfClean();
            }
            if (!sync.isTracking() && System.nanoTime() - passedAt > PASS_WITHOUT_FEED_EVERY) {
                sync.close();
                sync.finish();
                passedAt = System.nanoTime();
            }
            JobState state = session.heard();
            String id = state.text(Field.REQUEST_ID);
            if (isRequested(state) && !id.equals(served)) {
                served = id;
                Requests.Request request = Json.read(state.text(Field.REQUEST), Requests.Request.class);
                if (request.holding() == null) {
                    return false;
                }
                if (serve(syncing, id, request, request.holding())) {
                    return true;
                }
            }
            session.stop().sleep(BETWEEN_DRAINS);
        }
    }

    private boolean serve(Syncing syncing, String id, Requests.Request request, Holding holding) {
        LOG.info("Cutover requested by {}", request.who());
        Plan plan = new Plan(session.plan().job(), session.plan().mapping(), request.accept());
        session.totals().forgetFindings();
        Exit exit = Exit.DONE;
        String message = "";
        try {
            searchReferences(syncing, plan, request.references());
            new Switching(session).switchWave(syncing, holding, plan, request.who(), id);
        } catch (RetagException e) {
            session.stop().check();
            exit = e.exit();
            message = String.valueOf(e.getMessage());
            LOG.warn("{}", message);
            session.settings().progress().begin("following", 0, 0);
        }
        Requests.Answer answer = new Requests.Answer(exit, message, session.report(session.state()));
        session.update(new Change().set(Field.ANSWER, Json.write(answer)).set(Field.ANSWER_ID, id));
        return exit == Exit.DONE;
    }

    /** The keys that stay may have changed since the start. They are read again, without falling behind meanwhile. */
    private void searchReferences(Syncing syncing, Plan plan, ReferenceSearch.Where where) {
        AtomicBoolean searching = new AtomicBoolean(true);
        try (Workers searcher = new Workers()) {
            searcher.submit(1, () -> {
                try {
                    syncing.noteReferences(new Inspection(session).run(plan, where, new Progress()));
                } finally {
                    searching.set(false);
                }
            });
            while (searching.get()) {
                syncing.sync().catchUp();
                session.stop().sleep(BETWEEN_DRAINS);
            }
            searcher.await();
        }
    }

    /** Returns the state once the borrower has ended, with the lock held again if there is still a wave to follow. */
    private JobState lendLock() {
        LOG.info("Another command has the job for now");
        session.unlock();
        while (true) {
            session.stop().sleep(Duration.ofMillis(200));
            JobState state = session.state();
            if (!Waves.isOpen(state)) {
                session.totals().forgetFindings();
                return state;
            }
            if (!(isRequested(state) && state.text(Field.REQUEST_ID).equals(served))
                    && state.liveRunners().isEmpty()) {
                try {
                    return session.lock();
                } catch (Lease.Busy e) {
                    LOG.debug("The lock was taken again", e);
                }
            }
        }
    }

    private static boolean isRequested(JobState state) {
        return state.has(Field.REQUEST) && state.number(Field.REQUEST_UNTIL, 0) >= state.now();
    }
}
