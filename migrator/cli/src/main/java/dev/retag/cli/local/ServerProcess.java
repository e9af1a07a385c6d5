package dev.retag.cli.local;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** A local server process under keeper.sh, which ends it when this JVM ends, even by kill -9. */
final class ServerProcess implements Server {
    private final Path folder;
    private final Process keeper;
    private final Writer orders;
    private final BufferedReader answers;

    ServerProcess(Path program, List<String> flags) throws IOException {
        folder = Files.createTempDirectory("retag-server-");
        Files.createFile(folder.resolve("server.log"));
        List<String> arguments = new ArrayList<>(List.of(folder.toString(), program.toString()));
        arguments.addAll(flags);
        keeper = Scripts.named("keeper.sh", arguments)
                .redirectError(ProcessBuilder.Redirect.DISCARD)
                .start();
        orders = keeper.outputWriter(UTF_8);
        answers = keeper.inputReader(UTF_8);
        order("start");
    }

    @Override
    public boolean isAlive() {
        return order("look").equals("alive");
    }

    @Override
    public void kill() {
        order("kill");
    }

    @Override
    public void restart() {
        order("start");
    }

    @Override
    public void freeze() {
        order("freeze");
    }

    @Override
    public void thaw() {
        order("thaw");
    }

    @Override
    public String log() {
        try {
            return new String(Files.readAllBytes(folder.resolve("server.log")), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public synchronized void close() {
        try {
            orders.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        Scripts.succeeds(keeper, Duration.ofSeconds(30));
    }

    private synchronized String order(String word) {
        try {
            orders.write(word + "\n");
            orders.flush();
            return String.valueOf(answers.readLine());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
