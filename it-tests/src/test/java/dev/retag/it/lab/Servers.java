package dev.retag.it.lab;

import dev.retag.cli.local.Server;
import dev.retag.cli.local.ServerProgram;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

/** Decides whether the fixture's servers are containers or local processes. docs/internals/testing.md gives the order. */
final class Servers {
    private static final String DEFAULT_IMAGE = "redis:7.0";
    private static final String UNIX = "unix://";

    private Servers() {}

    static Server.Factory choose() {
        String image = System.getProperty("it.image", "");
        if (!image.isEmpty() && !image.equals("none")) {
            return new Containers(image);
        }
        if (image.isEmpty() && System.getenv("REDIS_SERVER") == null && hasLocalEngine(System.getenv())) {
            try {
                Containers containers = new Containers(DEFAULT_IMAGE);
                containers.requireHostNetwork();
                return containers;
            } catch (RuntimeException e) {
                System.err.println(
                        "The Docker engine cannot run the servers, so they are local processes: " + e.getMessage());
            }
        }
        return ServerProgram.find(System.getenv(), System.err::println);
    }

    /** The containers need this machine's loopback, which an engine elsewhere does not have. */
    private static boolean hasLocalEngine(Map<String, String> env) {
        String host = env.getOrDefault("DOCKER_HOST", UNIX + "/var/run/docker.sock");
        return System.getProperty("os.name").equals("Linux")
                && host.startsWith(UNIX)
                && Files.isWritable(Path.of(host.substring(UNIX.length())));
    }
}
