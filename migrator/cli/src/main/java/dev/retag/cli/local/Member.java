package dev.retag.cli.local;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.retag.engine.RetagException;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.List;
import java.util.stream.Collectors;

/**
 * One node of a local cluster.
 *
 * @param port takes plain connections
 * @param announcedPort the TLS port in a cluster that has TLS, else {@code port}
 */
public record Member(Server server, int port, int announcedPort) {
    private static final int TIMEOUT_MS = 10_000;

    /** Sends one inline command, which is all that forming a cluster needs. Empty while nothing listens. */
    String ask(String command) {
        try (Socket socket = new Socket()) {
            socket.connect(new InetSocketAddress(LocalCluster.HOST, port), TIMEOUT_MS);
            socket.setSoTimeout(TIMEOUT_MS);
            socket.getOutputStream().write((command + "\r\nQUIT\r\n").getBytes(US_ASCII));
            return new BufferedReader(new InputStreamReader(socket.getInputStream(), US_ASCII))
                    .lines()
                    .filter(line -> !line.startsWith("$"))
                    .collect(Collectors.joining("\n"));
        } catch (IOException | UncheckedIOException e) {
            if (server.isAlive()) {
                return "";
            }
            List<String> log = server.log().strip().lines().toList();
            throw RetagException.failed(
                    "The local server on port " + port + " exited. Its log ends: "
                            + String.join(" ", log.subList(Math.max(0, log.size() - 3), log.size())),
                    e);
        }
    }

    void tell(String command) {
        String reply = ask(command);
        if (!reply.startsWith("+")) {
            throw RetagException.failed("The local server on port " + port + " refused to join the cluster: " + reply);
        }
    }

    String id() {
        return ask("CLUSTER MYID").lines().findFirst().orElse("");
    }
}
