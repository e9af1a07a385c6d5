package dev.retag.it.lab;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.retag.cli.training.Training;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** A class-data archive of the jar, as the launcher makes one. It saves each spawned retag a third of its start. */
final class ClassArchive {
    private static List<String> options;

    private ClassArchive() {}

    /** The JVM options that use it. The first test JVM to ask makes it, and a JVM starts without one that is missing. */
    static synchronized List<String> optionsFor(String jar) {
        if (options == null) {
            try {
                options = List.of("-XX:SharedArchiveFile=" + made(jar), "-Xlog:disable");
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
        return options;
    }

    private static Path made(String jar) throws IOException {
        long built = Files.getLastModifiedTime(Path.of(jar)).toMillis();
        Path dir = Files.createDirectories(Path.of("target", "class-archive", Long.toString(built)))
                .toAbsolutePath();
        Path archive = dir.resolve("retag.jsa");
        try (FileChannel file = FileChannel.open(dir.resolve("lock"), CREATE, WRITE);
                FileLock held = file.lock()) {
            if (!Files.exists(archive)) {
                List<String> command = new ArrayList<>(Spawned.java());
                command.set(command.size() - 1, jar);
                command.addAll(
                        List.of("-XX:ArchiveClassesAtExit=" + archive, Training.class.getName(), dir.toString()));
                new ProcessBuilder(command)
                        .redirectErrorStream(true)
                        .redirectOutput(dir.resolve("log").toFile())
                        .start()
                        .onExit()
                        .join();
            }
        }
        return archive;
    }
}
