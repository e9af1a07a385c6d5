package dev.retag.proxy.script;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.retag.proxy.route.Naming;
import dev.retag.proxy.route.ScriptText;
import dev.retag.redis.CommandTable;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The scripts that clients have sent, by SHA. The least recently used are forgotten. Any thread may use it. */
public final class ScriptCache {
    /** About what is kept for a script beside its text. */
    private static final int OVERHEAD = 1024;

    private final CommandTable commands;
    private final long maxBytes;
    private final Map<String, ScriptText> bySha = new LinkedHashMap<>(16, 0.75f, true);
    private volatile Prelude prelude;
    private final Prelude unmapped;
    private final FunctionCache functions;
    private long bytes;

    /** Half of the bytes go to the scripts as they came, and half to their forms with a prelude. */
    public ScriptCache(CommandTable commands, long maxBytes) {
        this.commands = commands;
        this.maxBytes = maxBytes / 2;
        this.unmapped = new Prelude(Naming.NONE, commands, maxBytes / 8);
        this.prelude = unmapped;
        this.functions = new FunctionCache(commands);
    }

    public FunctionCache functions() {
        return functions;
    }

    public synchronized @Nullable ScriptText find(String sha) {
        return bySha.get(sha);
    }

    /** {@code onNew} gets a script that was not known. */
    public ScriptText remember(byte[] source, Consumer<ScriptText> onNew) {
        ScriptText known = find(ScriptText.sha1(source));
        if (known == null) {
            known = new ScriptText(new String(source, ISO_8859_1), commands);
            add(known);
            onNew.accept(known);
        }
        return known;
    }

    private synchronized void add(ScriptText script) {
        if (bySha.put(script.sha(), script) == null) {
            bytes += weight(script);
        }
        for (Iterator<ScriptText> oldest = bySha.values().iterator(); bytes > maxBytes; oldest.remove()) {
            bytes -= weight(oldest.next());
        }
    }

    public synchronized void clear() {
        bySha.clear();
        bytes = 0;
    }

    private static long weight(ScriptText script) {
        return 2L * script.source().length() + OVERHEAD;
    }

    Prelude prelude(Naming naming) {
        Prelude known = naming.isEmpty() ? unmapped : prelude;
        if (!naming.isEmpty() && !known.naming().equals(naming)) {
            known = new Prelude(naming, commands, maxBytes);
            prelude = known;
        }
        return known;
    }
}
