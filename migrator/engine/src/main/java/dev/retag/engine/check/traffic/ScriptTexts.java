package dev.retag.engine.check.traffic;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.retag.redis.CommandTable;
import dev.retag.redis.lua.LuaScript;
import dev.retag.redis.traffic.KeyedOperation;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The scripts whose text the traffic has shown, by the start of their SHA. The least recently used are forgotten. */
final class ScriptTexts {
    /** @param firstLine without its literals */
    record Text(LuaScript script, String firstLine) {}

    private static final int SHORT_SHA = 8;
    private static final int MAX_SCRIPTS = 2_000;

    private final Map<String, Text> texts = new LinkedHashMap<>(16, 0.75f, true);
    private final CommandTable table;

    ScriptTexts(CommandTable table) {
        this.table = table;
    }

    /** Remembers a script, and returns the start of its SHA. A report shows that, since the text may hold values. */
    String learn(byte[] text) {
        String sha = sha(text);
        texts.computeIfAbsent(sha, unused -> {
            String source = new String(text, ISO_8859_1);
            return new Text(new LuaScript(source, table), KeyedOperation.firstLineOf(source));
        });
        if (texts.size() > MAX_SCRIPTS) {
            texts.remove(texts.keySet().iterator().next());
        }
        return sha;
    }

    static String shortened(String sha) {
        return sha.substring(0, Math.min(SHORT_SHA, sha.length())).toLowerCase(Locale.ROOT);
    }

    /** Null if its text was not shown. */
    @Nullable
    Text find(String shortSha) {
        return texts.get(shortSha);
    }

    private static String sha(byte[] text) {
        try {
            return HexFormat.of().formatHex(MessageDigest.getInstance("SHA-1").digest(text), 0, SHORT_SHA / 2);
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("Every Java platform has SHA-1", e);
        }
    }
}
