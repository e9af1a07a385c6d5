package dev.retag.proxy.route;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.retag.redis.CommandTable;
import dev.retag.redis.lua.LuaScript;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/** A client's script. Text has one character for each byte. */
public final class ScriptText {
    private static final ThreadLocal<MessageDigest> SHA1 = ThreadLocal.withInitial(() -> {
        try {
            return MessageDigest.getInstance("SHA-1");
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("Every Java platform has SHA-1", e);
        }
    });

    private final String source;
    private final String sha;
    private final LuaScript lua;
    private final RunRecord runs;
    private final @Nullable String function;
    private volatile boolean hasPutOff;

    public ScriptText(String source, CommandTable commands) {
        this(source, commands, null);
    }

    ScriptText(String source, CommandTable commands, @Nullable String function) {
        this.source = source;
        this.sha = sha1(source.getBytes(ISO_8859_1));
        this.lua = new LuaScript(source, commands);
        this.runs = RunRecord.of(source);
        this.function = function;
    }

    public static String sha1(byte[] bytes) {
        return HexFormat.of().formatHex(SHA1.get().digest(bytes));
    }

    public String source() {
        return source;
    }

    /** The SHA that the client knows it by. */
    public String sha() {
        return sha;
    }

    /** The name of the function that it stands for, if the client sent an FCALL. */
    public @Nullable String function() {
        return function;
    }

    RunRecord runs() {
        return runs;
    }

    public LuaScript lua() {
        return lua;
    }

    /** Whether it has been seen to put off a write to a key that it does not declare. */
    public boolean hasPutOff() {
        return hasPutOff;
    }

    public void notePutOff() {
        hasPutOff = true;
    }

    /** If not, it runs as it is and gets the live names as its KEYS. One with no keys needs it to find its node. */
    public boolean needsPrelude(Naming naming, int declaredKeys) {
        return !lua.isPlain() && !lua.escapes() && (!naming.isEmpty() || declaredKeys == 0);
    }
}
