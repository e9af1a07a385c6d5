package dev.retag.it.ops;

import dev.retag.cli.text.Shell;
import dev.retag.it.lab.Outcome;
import dev.retag.it.lab.Spawned;
import dev.retag.it.lab.Waits;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** Runs other programs in a scratch folder. */
final class Programs {
    static final Path CHECKOUT = Path.of("..").toAbsolutePath().normalize();
    static final Path RUNBOOKS = CHECKOUT.resolve("runbooks");

    final Map<String, String> env = new HashMap<>();
    private final Path dir;

    Programs(Path dir) {
        this.dir = dir;
    }

    Outcome run(Object... command) throws IOException {
        List<String> words = Stream.of(command).map(String::valueOf).toList();
        Path out = Files.createTempFile(dir, "program", ".out");
        Path err = Files.createTempFile(dir, "program", ".err");
        ProcessBuilder builder = new ProcessBuilder(words)
                .directory(dir.toFile())
                .redirectInput(new File("/dev/null"))
                .redirectOutput(out.toFile())
                .redirectError(err.toFile());
        builder.environment().keySet().removeIf(name -> name.startsWith("RETAG_"));
        builder.environment().putAll(env);
        Process process = builder.start();
        try {
            // A Maven build on a busy machine needs longer than other waits allow.
            process.onExit()
                    .orTimeout(Waits.PATIENCE.toSeconds() * 3, TimeUnit.SECONDS)
                    .join();
        } finally {
            process.destroyForcibly();
        }
        return new Outcome(words, process.exitValue(), Files.readString(out), Files.readString(err));
    }

    /** The arguments that a shell passes to the program at the start of this line. */
    List<String> arguments(String line) throws IOException {
        String rest = line.substring(line.indexOf(' '));
        return List.of(
                run("sh", "-c", "printf '%s\\0'" + rest).expectExit(0).out().split("\0"));
    }

    Path script(String name, String body) throws IOException {
        Path script = Files.writeString(dir.resolve(name), "#!/bin/sh\n" + body + "\n");
        return Files.setPosixFilePermissions(script, PosixFilePermissions.fromString("rwx------"));
    }

    /** An executable that runs retag. */
    Path retag() throws IOException {
        return script("retag", "exec " + Shell.join(Spawned.javaForRetag()) + " dev.retag.cli.Main \"$@\"");
    }
}
