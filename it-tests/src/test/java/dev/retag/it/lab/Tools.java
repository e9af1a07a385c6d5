package dev.retag.it.lab;

import static org.junit.jupiter.api.Assumptions.abort;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/** Programs that some tests need beyond a JDK and a server. */
public final class Tools {
    private Tools() {}

    /** Finds a program on the PATH. Without it the test is skipped, or fails if the variable CI is set. */
    public static Path require(String program) {
        return Stream.of(System.getenv("PATH").split(File.pathSeparator))
                .map(folder -> Path.of(folder, program))
                .filter(Files::isExecutable)
                .findFirst()
                .orElseGet(() -> {
                    if (System.getenv("CI") != null) {
                        throw new AssertionError(program + " is not on the PATH. Install it in .ci/run.");
                    }
                    return abort(program + " is not on the PATH");
                });
    }
}
