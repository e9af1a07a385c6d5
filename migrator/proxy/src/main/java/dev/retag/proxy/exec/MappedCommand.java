package dev.retag.proxy.exec;

import dev.retag.client.names.Key;
import dev.retag.proxy.resp.Frames;
import dev.retag.proxy.resp.Reply;
import dev.retag.proxy.route.Placement;
import dev.retag.proxy.route.Renamer;
import dev.retag.proxy.route.Statement;
import dev.retag.proxy.script.ScriptCall;
import dev.retag.proxy.script.ScriptReport;
import dev.retag.redis.split.KeyUse;
import dev.retag.redis.split.Tie;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One command under live names, and the way back for its reply. */
public final class MappedCommand {
    private final Executor client;
    private final Statement statement;
    private final Placement keys;
    private final Placement operation;
    private final @Nullable ScriptCall script;

    private final boolean nested;

    /** @param entry what lets a script put off writes, or empty */
    static MappedCommand alone(
            Executor client, Statement statement, Placement keys, Placement operation, String entry) {
        return new MappedCommand(client, statement, keys, operation, entry, false);
    }

    /** @param operation where its transaction runs */
    public static MappedCommand inTransaction(
            Executor client, Statement statement, Placement keys, Placement operation) {
        return new MappedCommand(client, statement, keys, operation, "", true);
    }

    private MappedCommand(
            Executor client, Statement statement, Placement keys, Placement operation, String entry, boolean nested) {
        this.nested = nested;
        this.client = client;
        this.statement = statement;
        this.keys = keys;
        this.operation = operation;
        this.script = statement.script() == null
                ? null
                : new ScriptCall(statement, keys, operation, client.services().scripts(), entry);
    }

    @Nullable
    ScriptCall script() {
        return script;
    }

    /** A script goes as text, so that it cannot meet NOSCRIPT. */
    public Frames frames() {
        return script != null ? script.frames(false) : Renamer.command(statement, keys, operation.place());
    }

    /** Whether a reply that is no error may need mapping. */
    public boolean mapsReplies() {
        return script != null ? script.hasPrelude() : Renamer.namesKeys(statement, keys);
    }

    boolean mapsErrors() {
        return keys.isRenamed() || mapsReplies();
    }

    boolean isVerbatim(byte[] bytes, int from, int to) {
        if (bytes[from] == '-') {
            return !mapsErrors();
        }
        return !mapsReplies() || (script != null && !ScriptReport.isReport(bytes, from, to));
    }

    public Reply reply(Reply reply) {
        if (script == null) {
            return Renamer.reply(statement, keys, reply);
        }
        if (!script.hasPrelude() || !ScriptReport.isReport(reply)) {
            return reply.isError() ? script.mapError(reply) : reply;
        }
        return report(reply).reply();
    }

    /** Takes a reply that is a report, and tells the observer of the keys that it names. */
    ScriptReport report(Reply reply) {
        ScriptReport report = ScriptReport.read(reply, client.protocol());
        Set<Key> declared = Set.copyOf(List.of(statement.keys()));
        List<KeyUse> built = report.otherKeys().stream()
                .filter(use -> !declared.contains(use.key()))
                .map(use -> nested ? new KeyUse(use.key(), Tie.NESTED, true) : use)
                .toList();
        client.services().observer().onReport(statement, operation, built);
        return report;
    }

    @Nullable
    Reply head(Reply head) {
        return script == null ? Renamer.head(statement, keys, head) : ScriptReport.isReport(head) ? null : head;
    }
}
