package dev.retag.engine.switchover;

import dev.retag.client.names.SlotSet;
import dev.retag.engine.RetagException;
import dev.retag.engine.Stop;
import dev.retag.engine.state.Change;
import dev.retag.engine.state.Direction;
import dev.retag.engine.state.Field;
import dev.retag.engine.state.GateStore;
import dev.retag.engine.state.JobLock;
import dev.retag.engine.state.JobStore;
import dev.retag.engine.state.Transitions;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintStream;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Writers held by the operator's shell commands. The intent is recorded before the first and cleared after the last,
 * so that a run which finds it knows that the writers may still be held.
 */
public final class HookWriters implements Writers {
    private static final String STILL_HELD = " The writers may still be held: run the same command again to finish.";

    /**
     * One switch.
     *
     *
     * @param switched the gate's switched slots once it is done
     * @param inherited the switch that an earlier run left unfinished
     */
    public record Aim(
            Direction intent, SlotSet switched, @Nullable Direction inherited) {}

    private final HoldOptions.Hooks hooks;
    private final Aim aim;
    private final JobStore store;
    private final JobLock lease;
    private final Consumer<Step> steps;
    private final PrintStream output;
    private boolean held;
    private boolean committed;

    public HookWriters(
            HoldOptions.Hooks hooks, Aim aim, JobStore store, JobLock lease, Consumer<Step> steps, PrintStream output) {
        this.hooks = hooks;
        this.aim = aim;
        this.store = store;
        this.lease = lease;
        this.steps = steps;
        this.output = output;
        this.held = aim.inherited() != null;
    }

    @Override
    public void hold() {
        steps.accept(Step.HOLD_HOOK);
        if (!overridesAnother()) {
            lease.update(Transitions.beginHooks(new Change(), aim.intent()));
            lease.awaitReplicas();
        }
        held = true;
        run("--hold-cmd", hooks.hold(), false, " Nothing was switched.");
    }

    @Override
    public void switchAndRelease() {
        committed = true;
        steps.accept(Step.SWITCH_HOOK);
        run("--switch-cmd", hooks.switchOver(), true, " The " + aim.intent() + " is committed." + STILL_HELD);
        release(true);
    }

    @Override
    public void abandon() {
        // After another command's unfinished switch, it is unknown which names the writers would use.
        if (!held || committed || overridesAnother()) {
            return;
        }
        try {
            lease.update(new Change().remove(Field.ATTEMPT));
            // A rewrite leaves the gate as it is, and is abandoned only before it has changed a value.
            if (aim.intent() == Direction.REWRITE
                    || !new GateStore(store).makeDurable().equals(aim.switched())) {
                release(false);
            }
        } catch (RetagException e) {
            throw e.getMessage() != null && e.getMessage().endsWith(STILL_HELD)
                    ? e
                    : new RetagException(e.exit(), e.getMessage() + STILL_HELD, null, e);
        }
    }

    private boolean overridesAnother() {
        return aim.inherited() != null && aim.inherited() != aim.intent();
    }

    private void release(boolean switched) {
        steps.accept(Step.RELEASE_HOOK);
        run("--release-cmd", hooks.release(), switched, STILL_HELD);
        lease.update(Transitions.finishHooks());
        held = false;
    }

    private void run(String option, String command, boolean switched, String consequence) {
        // A runner that was frozen must not release writers that its successor is holding.
        lease.renew();
        ProcessBuilder shell = new ProcessBuilder("/bin/sh", "-c", command).redirectErrorStream(true);
        shell.environment().put("RETAG_HOOK_JOB", store.job());
        shell.environment().put("RETAG_HOOK_LIVE", switched == (aim.intent() != Direction.ROLLBACK) ? "new" : "old");
        try {
            Process process = shell.start();
            process.getOutputStream().close();
            int exit = await(process, option.equals("--hold-cmd"));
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

    /** Only the hold is cut short by a stop: the others are what sets the writers free. */
    private int await(Process process, boolean stoppable) throws IOException, InterruptedException {
        Stop stop = store.cluster().stop();
        InputStream said = process.getInputStream();
        for (boolean ended = false; !ended; ) {
            ended = process.waitFor(10, TimeUnit.MILLISECONDS);
            output.writeBytes(said.readNBytes(said.available()));
            if (!ended && stoppable && stop.isRequested()) {
                process.descendants().forEach(ProcessHandle::destroyForcibly);
                process.destroyForcibly().waitFor();
                stop.check();
            }
        }
        output.flush();
        return process.exitValue();
    }
}
