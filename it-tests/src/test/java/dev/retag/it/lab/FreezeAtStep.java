package dev.retag.it.lab;

import dev.retag.cli.Cli;
import dev.retag.engine.Stop;
import dev.retag.engine.switchover.SwitchStep;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;

/** retag as a process that stops itself with SIGSTOP, once, just before a step. Arguments: the step, then retag's. */
final class FreezeAtStep {
    static final String FROZEN = "frozen by the test";

    private FreezeAtStep() {}

    public static void main(String[] args) {
        AtomicReference<SwitchStep> wanted = new AtomicReference<>(SwitchStep.valueOf(args[0]));
        List<String> arguments = List.of(args).subList(1, args.length);
        System.exit(Cli.run(arguments, System.getenv(), System.out, System.err, new Stop(), step -> {
            if (wanted.compareAndSet(step, null)) {
                freeze();
            }
        }));
    }

    /** The word comes after the signal, so a test that has read it cannot thaw too early. */
    private static void freeze() {
        try {
            new ProcessBuilder("sh", "-c", "kill -s STOP $PPID && echo " + FROZEN + " >&2")
                    .inheritIO()
                    .start()
                    .onExit()
                    .join();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
