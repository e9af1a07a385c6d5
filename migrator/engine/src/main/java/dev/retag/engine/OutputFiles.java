package dev.retag.engine;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;

/** Checks a report's or a draft's file before the long scan that fills it. */
public final class OutputFiles {
    private OutputFiles() {}

    public static void checkWritable(Path file, String option) {
        obstacle(file).ifPresent(obstacle -> {
            throw RetagException.usage(
                    "Cannot write " + file + ": " + obstacle + ". Give " + option + " another file.");
        });
    }

    /** Why the file cannot be written, if so. */
    public static Optional<String> obstacle(Path file) {
        Path folder = file.toAbsolutePath().getParent();
        if (folder == null || Files.isDirectory(file)) {
            return Optional.of("it is a folder");
        }
        if (!Files.isDirectory(folder)) {
            return Optional.of("the folder " + folder + " does not exist");
        }
        return Files.isWritable(Files.exists(file) ? file : folder)
                ? Optional.empty()
                : Optional.of("permission denied");
    }
}
