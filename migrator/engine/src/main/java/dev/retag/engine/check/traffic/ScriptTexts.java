package dev.retag.engine.check.traffic;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;

/** The scripts whose text the traffic has shown, by the start of their SHA. The least recently used are forgotten. */
final class ScriptTexts {
    /** Each of these reaches the global {@code redis} table, where a proxy cannot map the names that a call uses. */
    private static final Pattern UNMAPPABLE = Pattern.compile("(?<![\\w.'\"])(_G|getfenv|setfenv|loadstring)\\b");

    private static final int SHORT_SHA = 8;
    private static final int MAX_SCRIPTS = 10_000;

    private final Map<String, Boolean> mappable = new LinkedHashMap<>(16, 0.75f, true);

    /** Remembers a script, and returns the start of its SHA. A report shows that, since the text may hold values. */
    String learn(byte[] text) {
        String sha = sha(text);
        mappable.computeIfAbsent(
                sha, unused -> !UNMAPPABLE.matcher(new String(text, ISO_8859_1)).find());
        if (mappable.size() > MAX_SCRIPTS) {
            mappable.remove(mappable.keySet().iterator().next());
        }
        return sha;
    }

    static String shortened(String sha) {
        return sha.substring(0, Math.min(SHORT_SHA, sha.length())).toLowerCase(Locale.ROOT);
    }

    /** A script whose text was not shown counts as mappable. A proxy reports it when it gets the text. */
    boolean isMappable(String shortSha) {
        return mappable.getOrDefault(shortSha, true);
    }

    private static String sha(byte[] text) {
        try {
            return HexFormat.of().formatHex(MessageDigest.getInstance("SHA-1").digest(text), 0, SHORT_SHA / 2);
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("Every Java platform has SHA-1", e);
        }
    }
}
