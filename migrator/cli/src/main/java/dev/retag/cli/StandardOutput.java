package dev.retag.cli;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import com.fasterxml.jackson.databind.SerializationFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.retag.cli.command.Answer;
import dev.retag.engine.Exit;
import java.io.PrintStream;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Standard output, which gets a command's one answer and nothing else. */
final class StandardOutput {
    private final PrintStream out;
    private final boolean json;

    StandardOutput(PrintStream out, boolean json) {
        this.out = out;
        this.json = json;
        if (json) {
            // Jackson takes as long to load as connecting does, so the two overlap.
            var unused = CompletableFuture.runAsync(
                    () -> Json.of(Exit.DONE, null, Answer.of("")), task -> new Thread(task).start());
        }
    }

    /** Renders first, so that a fault there leaves nothing half written. False if the stream failed. */
    boolean print(Exit exit, @Nullable String error, @Nullable Answer answer) {
        out.print(json ? Json.of(exit, error, answer) : answer == null ? "" : answer.page());
        return !out.checkError();
    }

    private static final class Json {
        private static final ObjectMapper MAPPER = JsonMapper.builder()
                .propertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE)
                .disable(SerializationFeature.FAIL_ON_EMPTY_BEANS)
                .build();

        static String of(Exit exit, @Nullable String error, @Nullable Answer answer) {
            ObjectNode object = answer == null ? MAPPER.createObjectNode() : MAPPER.valueToTree(answer.report());
            if (answer != null && answer.next() != null) {
                object.put("next", answer.next().command());
            }
            object.put("exit_code", exit.code());
            if (error != null) {
                object.put("error", error);
            }
            return object + "\n";
        }
    }
}
