package dev.retag.proxy.exec.split;

import static java.util.Objects.requireNonNull;

import dev.retag.proxy.exec.Attempt;
import dev.retag.proxy.exec.Executor;
import dev.retag.proxy.exec.Lane;
import dev.retag.proxy.exec.SingleCommand;
import dev.retag.proxy.io.Futures;
import dev.retag.proxy.journal.JournalWriter;
import dev.retag.proxy.resp.Reply;
import dev.retag.proxy.route.Naming;
import dev.retag.proxy.route.Placement;
import dev.retag.proxy.route.Renamer;
import dev.retag.proxy.route.ScriptText;
import dev.retag.proxy.route.Statement;
import dev.retag.proxy.script.ScriptReport;
import dev.retag.redis.CommandSpec;
import dev.retag.redis.CommandTable;
import dev.retag.redis.lua.LuaCall;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/** A script's writes to independent keys of other tags. The prelude journals them, and they land once it has ended. */
public final class SplitScript {
    private static final String STAND_IN = "retag:reply:";

    private SplitScript() {}

    /** For a script whose KEYS are in several tags. */
    public static CompletableFuture<Reply> run(Executor client, Statement statement, Placement keys, Lane lane) {
        List<List<String>> checks = checks(client.services().commands(), statement, keys);
        return Futures.unlessError(
                Futures.unlessError(
                        SplitRights.require(client, SplitRights.Need.JOURNAL),
                        ok -> SplitRights.checkFirst(client, checks)),
                ok -> new Attempt(
                                client,
                                new SingleCommand(client, statement, lane, false)
                                        .runningAt(keys, SplitRights.forScript(checks)),
                                lane)
                        .runAlone());
    }

    /** A server wants the right to every declared key before it starts a script. The writes are judged then too. */
    private static List<List<String>> checks(CommandTable commands, Statement statement, Placement keys) {
        Set<List<String>> checks = new LinkedHashSet<>();
        for (int i = 0; i < keys.size(); i++) {
            String live = Naming.text(keys.get(i).live());
            if (keys.get(i).place() != keys.place()) {
                checks.add(List.of("EVAL", "", "1", live));
            }
            for (LuaCall call : requireNonNull(statement.script()).lua().deferrableCalls()) {
                if (keys.get(i).place() != keys.place()
                        && call.arguments().get(1).equals(new LuaCall.DeclaredKey(i))) {
                    CommandSpec spec = requireNonNull(commands.find(call));
                    List<String> words = new ArrayList<>(List.of(spec.name(), live));
                    words.addAll(Collections.nCopies(Math.max(0, spec.fewestWords() - 2), "0"));
                    checks.add(words);
                }
            }
        }
        return List.copyOf(checks);
    }

    /** Whether this call of the script may journal a write, and so needs an entry ready. */
    public static boolean mayPutOff(ScriptText script, Placement keys) {
        return keys.isCrossSlot()
                || (keys.size() > 0
                        && keys.naming().hasIndependent()
                        && keys.naming().anySwitched()
                        && script.lua().defersComputedKeys());
    }

    /** Lands what the script has put off, and puts each reply where the script has returned its stand-in. */
    public static CompletableFuture<Reply> finish(
            Executor client, JournalWriter.NewEntry entry, ScriptReport report, Placement keys, Lane lane) {
        return Landing.landReported(client, entry, report.journal(), lane)
                .thenApply(result -> result.error() != null
                        ? Renamer.error(result.error(), keys)
                        : report.reply()
                                .withLeaves(
                                        1,
                                        leaf -> leaf.isStatus() && leaf.text().matches(STAND_IN + "\\d{1,9}")
                                                ? throughLua(
                                                        result.replies()
                                                                .get(Integer.parseInt(leaf.text()
                                                                                .substring(STAND_IN.length()))
                                                                        - 1),
                                                        client.protocol())
                                                : leaf));
    }

    /** A script calls in RESP2, so a reply that it returns has lost the types of RESP3, and a null array is a null. */
    private static Reply throughLua(Reply reply, int protocol) {
        if (reply.isNil()) {
            return Reply.nil(protocol);
        }
        if (reply.isAggregate()) {
            return Reply.array(reply.items().stream()
                    .map(item -> throughLua(item, protocol))
                    .toList());
        }
        return reply.toString().startsWith(",") ? Reply.bulk(reply.text()) : reply;
    }
}
