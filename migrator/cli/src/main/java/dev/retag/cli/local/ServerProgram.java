package dev.retag.cli.local;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.retag.engine.RetagException;
import java.io.File;
import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A Redis or Valkey server program on this machine. */
public record ServerProgram(Path path, String version) implements Server.Factory {
    private static final String INSTALL = "Install Redis 6.2 or newer (apt install redis-server, dnf install valkey,"
            + " brew install redis), or set REDIS_SERVER to the server program.";
    private static final Pattern SUPPORTED = Pattern.compile("v=(6\\.2|[7-9]|\\d{2,})\\.");

    /**
     * The program that REDIS_SERVER names, else one on the PATH, else a build fetched once into a cache folder.
     *
     * @param say is told before a download begins
     */
    public static ServerProgram find(Map<String, String> env, Consumer<String> say) {
        return installed(env).orElseGet(() -> at(fetch(env, say)));
    }

    /** The same, but nothing is fetched. */
    public static Optional<ServerProgram> installed(Map<String, String> env) {
        String named = env.getOrDefault("REDIS_SERVER", "");
        if (!named.isEmpty()) {
            return Optional.of(at(locate(named, env)
                    .orElseThrow(() -> RetagException.failed("REDIS_SERVER is " + named
                            + ", which is not a program. Set it to a redis-server or valkey-server, or unset it."))));
        }
        return Stream.of(
                        "redis-server",
                        "valkey-server",
                        cacheFolder(env).resolve("redis-server").toString())
                .flatMap(name -> locate(name, env).stream())
                .findFirst()
                .map(ServerProgram::at);
    }

    @Override
    public Server start(List<String> flags) {
        try {
            return new ServerProcess(path, flags);
        } catch (IOException e) {
            throw RetagException.failed("Cannot start " + path + ": " + e.getMessage(), e);
        }
    }

    private static ServerProgram at(Path path) {
        try {
            Process process = new ProcessBuilder(path.toString(), "--version")
                    .redirectErrorStream(true)
                    .start();
            String version = Scripts.succeeds(process, Duration.ofSeconds(30))
                    ? new String(process.getInputStream().readAllBytes(), UTF_8).strip()
                    : "";
            if (!SUPPORTED.matcher(version).find()) {
                throw RetagException.failed(path + " is too old, or is not a Redis or Valkey server. " + INSTALL);
            }
            return new ServerProgram(path, version);
        } catch (IOException e) {
            throw RetagException.failed("Cannot run " + path + ". " + INSTALL, e);
        }
    }

    private static Optional<Path> locate(String name, Map<String, String> env) {
        Stream<Path> candidates = name.contains(File.separator)
                ? Stream.of(Path.of(name))
                : Stream.of(env.getOrDefault("PATH", "").split(File.pathSeparator))
                        .map(folder -> Path.of(folder, name));
        return candidates
                .filter(file -> Files.isRegularFile(file) && Files.isExecutable(file))
                .map(Path::toAbsolutePath)
                .findFirst();
    }

    private static Path fetch(Map<String, String> env, Consumer<String> say) {
        Path cache = cacheFolder(env);
        say.accept("No redis-server or valkey-server is on the PATH; fetching one into " + cache);
        Path log = cache.resolve("fetch.log");
        try {
            Files.createDirectories(cache);
            ProcessBuilder fetch = Scripts.named("fetch-server.sh", List.of(cache.toString()));
            fetch.environment().putAll(env);
            Process process =
                    fetch.redirectErrorStream(true).redirectOutput(log.toFile()).start();
            process.getOutputStream().close();
            if (Scripts.succeeds(process, Duration.ofMinutes(10))) {
                return cache.resolve("redis-server");
            }
        } catch (IOException e) {
            throw RetagException.failed("Found no Redis server, and cannot write to " + cache + ". " + INSTALL, e);
        }
        throw RetagException.failed("Found no Redis server, and could not fetch one (see " + log + "). " + INSTALL);
    }

    /** The ignored .servers folder when this code runs from a checkout, else a folder in the user's cache. */
    private static Path cacheFolder(Map<String, String> env) {
        for (Path folder = codeLocation(); folder != null; folder = folder.getParent()) {
            if (Files.isRegularFile(folder.resolve("migrator/cli/pom.xml"))) {
                return folder.resolve(".servers");
            }
        }
        String caches = env.getOrDefault("XDG_CACHE_HOME", "");
        Path base = caches.isEmpty()
                ? Path.of(env.getOrDefault("HOME", System.getProperty("user.home")), ".cache")
                : Path.of(caches);
        return base.resolve("retag/servers").toAbsolutePath();
    }

    private static Path codeLocation() {
        try {
            return Path.of(ServerProgram.class
                    .getProtectionDomain()
                    .getCodeSource()
                    .getLocation()
                    .toURI());
        } catch (URISyntaxException e) {
            throw new IllegalStateException(e);
        }
    }
}
