package dev.retag.proxy.script;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The scripts that clients have sent, by SHA. The least recently used are forgotten, and then get NOSCRIPT. */
public final class Scripts {
    /** About what the prelude adds to a script. */
    private static final int OVERHEAD = 8 * 1024;

    private final long maxBytes;
    private final Map<String, Script> bySha = new LinkedHashMap<>(16, 0.75f, true);
    private long bytes;

    public Scripts(long maxBytes) {
        this.maxBytes = maxBytes;
    }

    public synchronized @Nullable Script find(String sha) {
        return bySha.get(sha);
    }

    public Script remember(byte[] source) {
        String sha = Script.sha1(source);
        Script known = find(sha);
        return known != null ? known : add(new Script(new String(source, ISO_8859_1), sha));
    }

    private synchronized Script add(Script script) {
        if (bySha.put(script.sha(), script) == null) {
            bytes += weight(script);
        }
        for (Iterator<Script> oldest = bySha.values().iterator(); bytes > maxBytes; oldest.remove()) {
            bytes -= weight(oldest.next());
        }
        return script;
    }

    public synchronized void clear() {
        bySha.clear();
        bytes = 0;
    }

    private static long weight(Script script) {
        return 2L * script.length() + OVERHEAD;
    }
}
