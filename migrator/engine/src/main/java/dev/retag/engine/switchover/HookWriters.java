package dev.retag.engine.switchover;

import dev.retag.engine.RetagException;
import dev.retag.engine.Stop;
import dev.retag.engine.state.Change;
import dev.retag.engine.state.Direction;
import dev.retag.engine.state.JobLock;
import dev.retag.engine.state.JobStore;
import dev.retag.engine.state.Live;
import dev.retag.engine.state.Transitions;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintStream;
import java.util.Locale;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Writers held by the operator's shell commands. The direction is stored before the first command and cleared after the
 * last, so a run that finds it knows that the writers may still be held.
 */
public final class HookWriters implements Writers {
    private static final String STILL_HELD = " The writers may still be held: run the same command again to finish.";

    /**
     * What the writers are held for.
     *
     * @param inherited the direction whose hooks an earlier run left unfinished
     * @param nothingChanged asked after a failure: whether the writers can go on as they were
     */
    public record Purpose(Direction direction, @Nullable Direction inherited, BooleanSupplier nothingChanged) {}

    private enum Hook {
        HOLD,
        SWITCH,
        RELEASE
    }

    private final HoldOptions.Hooks hooks;
    private final Purpose purpose;
    private final JobStore store;
    private final JobLock lock;
    private final Consumer<SwitchStep> steps;
    private final PrintStream output;
    private boolean held;

    public HookWriters(
            HoldOptions.Hooks hooks,
            Purpose purpose,
            JobStore store,
            JobLock lock,
            Consumer<SwitchStep> steps,
            PrintStream output) {
        this.hooks = hooks;
        this.purpose = purpose;
        this.store = store;
        this.lock = lock;
        this.steps = steps;
        this.output = output;
        this.held = purpose.inherited() != null;
    }

    @Override
    public void holdFor(Runnable prepare, Runnable work) {
        try {
            prepare.run();
            hold();
            work.run();
        } catch (RuntimeException e) {
            // After another command's unfinished switch, it is unknown which names the writers would use.
            if (held && !overridesAnother() && nothingChanged()) {
                release(purpose.direction().liveAfter().other());
            }
            throw e;
        }
        switchAndRelease();
    }

    /** The second half of {@link #holdFor}, for a run that finds the work done. */
    public void switchAndRelease() {
        Live live = purpose.direction().liveAfter();
        steps.accept(SwitchStep.SWITCH_HOOK);
        run(Hook.SWITCH, hooks.switchOver(), live, " The " + purpose.direction() + " is committed." + STILL_HELD);
        release(live);
    }

    private void hold() {
        steps.accept(SwitchStep.HOLD_HOOK);
        if (!overridesAnother()) {
            lock.update(Transitions.beginHooks(new Change(), purpose.direction()));
            lock.awaitReplicas();
        }
        held = true;
        run(Hook.HOLD, hooks.hold(), purpose.direction().liveAfter().other(), " Nothing was switched.");
    }

    private boolean nothingChanged() {
        try {
            return purpose.nothingChanged().getAsBoolean();
        } catch (RetagException e) {
            throw new RetagException(e.exit(), e.getMessage() + STILL_HELD, null, e);
        }
    }

    private boolean overridesAnother() {
        return purpose.inherited() != null && purpose.inherited() != purpose.direction();
    }

    private void release(Live live) {
        steps.accept(SwitchStep.RELEASE_HOOK);
        run(Hook.RELEASE, hooks.release(), live, STILL_HELD);
        lock.update(Transitions.finishHooks());
        held = false;
    }

    private void run(Hook hook, String command, Live live, String consequence) {
        // A runner that was frozen must not release writers that its successor is holding.
        lock.renew();
        String option = "--" + hook.name().toLowerCase(Locale.ROOT) + "-cmd";
        ProcessBuilder shell = new ProcessBuilder("/bin/sh", "-c", command).redirectErrorStream(true);
        shell.environment().put("RETAG_HOOK_JOB", store.job());
        shell.environment().put("RETAG_HOOK_LIVE", live.toString());
        try {
            Process process = shell.start();
            process.getOutputStream().close();
            int exit = await(process, hook);
            if (exit != 0) {
                throw RetagException.failed(option + " exited " + exit + "." + consequence);
            }
        } catch (IOException e) {
            throw RetagException.failed(option + " could not be run: " + e.getMessage() + "." + consequence, e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw RetagException.unfinished("Interrupted during " + option + "." + consequence);
        }
    }

    /** A stop kills only --hold-cmd. The other two must finish, or the writers would stay held. */
    private int await(Process process, Hook hook) throws IOException, InterruptedException {
        Stop stop = store.cluster().stop();
        InputStream said = process.getInputStream();
        for (boolean ended = false; !ended; ) {
            ended = process.waitFor(10, TimeUnit.MILLISECONDS);
            output.writeBytes(said.readNBytes(said.available()));
            if (!ended && hook == Hook.HOLD && stop.isRequested()) {
                process.descendants().forEach(ProcessHandle::destroyForcibly);
                process.destroyForcibly().waitFor();
                stop.check();
            }
        }
        output.flush();
        return process.exitValue();
    }
}
