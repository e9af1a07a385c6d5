package dev.retag.it.lab;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;

/**
 * An application's own switch, kept in files. A writer marks itself busy before it looks for the hold, and the hold
 * command sets the hold before it looks for busy writers, so one of them always sees the other.
 */
public record FeatureFlag(Path folder) {
    /** The flags that make retag work this switch. */
    public List<String> hooks() {
        String there = "cd '" + folder + "' && ";
        return List.of(
                "--hold-cmd", there + "touch held && while ls | grep -q ^busy-; do sleep 0.05; done",
                "--switch-cmd", there + "if [ $RETAG_HOOK_LIVE = new ]; then touch new; else rm -f new; fi",
                "--release-cmd", there + "rm -f held");
    }

    Workload.Naming reader() {
        Path busy = folder.resolve("busy-" + UUID.randomUUID());
        return (oldName, operation) -> {
            try {
                Files.createFile(busy);
                while (Files.exists(folder.resolve("held"))) {
                    Files.delete(busy);
                    Waits.until("the release", () -> Files.notExists(folder.resolve("held")));
                    Files.createFile(busy);
                }
                try {
                    operation.accept(Files.exists(folder.resolve("new")) ? Orders.renamed(oldName) : oldName);
                } finally {
                    Files.delete(busy);
                }
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        };
    }
}
