package dev.retag.engine.job;

import dev.retag.engine.Clock;
import dev.retag.engine.Exit;
import dev.retag.engine.Progress;
import dev.retag.engine.RetagException;
import dev.retag.engine.state.Field;
import dev.retag.engine.state.JobState;
import dev.retag.engine.state.JobStore;
import dev.retag.engine.state.Json;
import dev.retag.engine.state.Runner;
import dev.retag.engine.storednames.SearchScope;
import dev.retag.engine.switchover.HoldOptions;
import java.time.Duration;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Asks a running {@code run --follow} to switch, or to lend its lock. A request lapses if its sender dies. */
public final class Requests {
    private static final Duration STANDS_FOR = Duration.ofSeconds(3);
    private static final Duration POLL = Duration.ofMillis(50);

    /** A request for the lock has no {@code holding}. */
    public record Request(
            String who, @Nullable HoldOptions holding, Set<String> accept, SearchScope references, boolean rewrites) {}

    public record Answer(Exit exit, String message, JobReport report) {}

    private final JobControl control;
    private final Request forTheLock;
    private final CommandTotals totals;
    private final Progress progress;
    private final Clock clock;
    private final JobStore store;
    private final String id = UUID.randomUUID().toString();

    public Requests(JobControl control, Request forTheLock, CommandTotals totals, Progress progress, Clock clock) {
        this.control = control;
        this.forTheLock = forTheLock;
        this.totals = totals;
        this.progress = progress;
        this.clock = clock;
        this.store = control.store();
    }

    /** The request that waits for the following runner, if any. */
    public static @Nullable Request standing(JobState state) {
        return state.has(Field.REQUEST) && state.number(Field.REQUEST_UNTIL, 0) >= state.now()
                ? Json.read(state.text(Field.REQUEST), Request.class)
                : null;
    }

    /** False if there is no following runner, or it ended without an answer. */
    public boolean cutover(HoldOptions holding) {
        Answer answer = ask(holding, () -> {});
        if (answer == null) {
            return false;
        }
        totals.add(answer.report());
        if (answer.exit() != Exit.DONE) {
            throw new RetagException(answer.exit(), answer.message(), null, null);
        }
        return true;
    }

    /** Takes the lock from a following runner, if there is one. It takes it back when this command has ended. */
    public void borrowLock() {
        var unused = ask(null, control::lock);
    }

    private @Nullable Answer ask(@Nullable HoldOptions holding, Runnable onceUnlocked) {
        if (follower(control.state()) == null) {
            return null;
        }
        String text = Json.write(new Request(
                forTheLock.who(), holding, forTheLock.accept(), forTheLock.references(), forTheLock.rewrites()));
        progress.begin("waiting for the following runner", 0, 0);
        try {
            Answer answer = await(text);
            onceUnlocked.run();
            return answer;
        } finally {
            store.request(id, text, Duration.ZERO);
        }
    }

    /** After a switch the runner ends. Its lock is waited for, so that the operator's next command finds it free. */
    private @Nullable Answer await(String text) {
        Answer answer = null;
        while (true) {
            if (!store.request(id, text, STANDS_FOR)) {
                throw RetagException.unfinished("Another command is already waiting on the following runner of job "
                        + store.job() + ". Run this again when that has ended.");
            }
            JobState state = control.state();
            if (state.text(Field.ANSWER_ID).equals(id)) {
                answer = Json.read(state.text(Field.ANSWER), Answer.class);
            }
            if (follower(state) == null || (answer != null && answer.exit() != Exit.DONE)) {
                return answer;
            }
            clock.sleep(POLL);
        }
    }

    private static @Nullable Runner follower(JobState state) {
        return state.liveRunners().stream()
                .filter(runner -> runner.description().takesRequests())
                .findFirst()
                .orElse(null);
    }
}
