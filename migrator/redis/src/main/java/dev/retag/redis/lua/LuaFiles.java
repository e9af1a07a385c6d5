package dev.retag.redis.lua;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.stream.Collectors;

/** Lua that is kept in resource files. */
public final class LuaFiles {
    private LuaFiles() {}

    /** The file beside this class, without its comments and on one line. */
    public static String oneLine(Class<?> beside, String name) {
        try (InputStream in = requireNonNull(beside.getResourceAsStream(name), name)) {
            return new String(in.readAllBytes(), ISO_8859_1)
                    .lines()
                    .map(String::strip)
                    .filter(line -> !line.startsWith("--"))
                    .collect(Collectors.joining(" "));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
