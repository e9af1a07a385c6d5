package dev.retag.client.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Objects;

/** The protocol's scripts. */
public final class Lua {
    private Lua() {}

    /** The text of a script that lies beside this class, without its comments. */
    public static String load(Class<?> owner, String file) {
        try (InputStream in = Objects.requireNonNull(owner.getResourceAsStream(file))) {
            return new String(in.readAllBytes(), UTF_8).replaceAll("(?m)^\\s*--.*\\R", "");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
