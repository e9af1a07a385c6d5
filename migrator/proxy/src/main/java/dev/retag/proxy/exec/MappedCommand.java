package dev.retag.proxy.exec;

import dev.retag.proxy.resp.Frames;
import dev.retag.proxy.resp.Reply;
import dev.retag.proxy.route.Placement;
import dev.retag.proxy.route.Renamer;
import dev.retag.proxy.route.Statement;
import dev.retag.proxy.script.ScriptCall;
import dev.retag.proxy.script.ScriptReport;
import org.jspecify.annotations.Nullable;

/** One command under live names, and the way back for its reply. */
final class MappedCommand {
    private final Executor client;
    private final Statement statement;
    private final Placement keys;
    private final Placement operation;
    private final @Nullable ScriptCall script;

    /** @param operation where it runs: its own keys, or those of its transaction */
    MappedCommand(Executor client, Statement statement, Placement keys, Placement operation) {
        this.client = client;
        this.statement = statement;
        this.keys = keys;
        this.operation = operation;
        this.script = statement.script() == null
                ? null
                : new ScriptCall(statement, keys, operation, client.services().scripts());
    }

    @Nullable
    ScriptCall script() {
        return script;
    }

    /** A script goes as text, so that it cannot meet NOSCRIPT. */
    Frames frames() {
        return script != null ? script.frames(false) : Renamer.command(statement, keys, operation.place());
    }

    /** Whether a reply that is no error may need mapping. */
    boolean mapsReplies() {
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

    Reply reply(Reply reply) {
        if (script == null) {
            return Renamer.reply(statement, keys, reply);
        }
        if (!script.hasPrelude() || !ScriptReport.isReport(reply)) {
            return reply.isError() ? script.mapError(reply) : reply;
        }
        ScriptReport report = ScriptReport.read(reply, client.protocol());
        client.services().observer().onReport(statement, operation, report.otherKeys());
        return report.reply();
    }

    @Nullable
    Reply head(Reply head) {
        return script == null ? Renamer.head(statement, keys, head) : ScriptReport.isReport(head) ? null : head;
    }
}
