package dev.retag.proxy.script;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNull;

import dev.retag.client.names.Key;
import dev.retag.client.protocol.Sighting;
import dev.retag.proxy.resp.Frames;
import dev.retag.proxy.resp.Output;
import dev.retag.proxy.resp.Reply;
import dev.retag.proxy.resp.Request;
import dev.retag.proxy.route.Naming;
import dev.retag.proxy.route.Placement;
import dev.retag.proxy.route.Renamer;
import dev.retag.proxy.route.ScriptText;
import dev.retag.proxy.route.Statement;
import dev.retag.redis.journal.JournalKeys;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One EVAL or EVALSHA as the node gets it: with live names, and behind the prelude if it needs that. */
public final class ScriptCall {
    private static final byte[][] EVAL = {bytes("EVAL"), bytes("EVAL_RO")};
    private static final byte[][] EVALSHA = {bytes("EVALSHA"), bytes("EVALSHA_RO")};
    private static final Pattern REROUTE = Pattern.compile("RETAG_REROUTE ((?:\\p{XDigit}{2})*+)");

    private final Statement statement;
    private final ScriptText script;
    private final Placement declared;
    private final Placement operation;
    private final Prelude.@Nullable Wrapped wrapped;
    private final String entry;

    /**
     * @param declared the script's own KEYS
     * @param operation where it runs: the same, or the keys of its transaction, or the key that it asked to be sent to
     * @param entry what journal.lua takes, or empty if it may put nothing off
     */
    public ScriptCall(Statement statement, Placement declared, Placement operation, ScriptCache cache, String entry) {
        this.entry = entry;
        this.statement = statement;
        this.script = requireNonNull(statement.script());
        this.declared = declared;
        this.operation = operation;
        boolean prelude = declared.isCrossSlot() || script.needsPrelude(declared.naming(), declared.size());
        this.wrapped = prelude ? cache.prelude(declared.naming()).wrap(script) : null;
    }

    private static byte[] bytes(String text) {
        return text.getBytes(ISO_8859_1);
    }

    /** Whether a script with no keys is first run only to learn its first key, since no one node has them all. */
    public static boolean asksForItsNode(Naming naming) {
        return naming.anySwitched() || naming.firstOldSlot() < 0;
    }

    /** The key that such a script asks to be sent to, if this is that error. It has changed nothing. */
    public static @Nullable Key reroute(Reply error) {
        Matcher found = REROUTE.matcher(error.text());
        return found.find() ? Key.of(HexFormat.of().parseHex(found.group(1))) : null;
    }

    public boolean hasPrelude() {
        return wrapped != null;
    }

    /** What the node knows it by. */
    public String sha() {
        return wrapped == null ? script.sha() : wrapped.sha();
    }

    public String text() {
        return wrapped == null ? script.source() : wrapped.text();
    }

    public Frames frames(boolean bySha) {
        Request request = statement.request();
        if (wrapped == null
                && script.function() == null
                && bySha == statement.spec().name().startsWith("evalsha")) {
            return Renamer.command(statement, declared, operation.place());
        }
        return out -> {
            List<Key> keys = nodeKeys();
            int arguments = request.size() - 3 - declared.size();
            out.header('*', 3 + keys.size() + arguments + (wrapped == null ? 0 : declared.size() + 5));
            out.bulk((bySha ? EVALSHA : EVAL)[statement.spec().name().endsWith("_ro") ? 1 : 0]);
            out.bulk(bytes(bySha ? sha() : text()));
            out.bulk(bytes(Integer.toString(keys.size())));
            keys.forEach(key -> out.bulk(key.bytes()));
            request.writeTo(out, 3 + declared.size(), new int[0], new Key[0]);
            if (wrapped != null) {
                writeTrailer(out);
            }
        };
    }

    private List<Key> nodeKeys() {
        if (declared.isCrossSlot()) {
            // Declared, the journal's keys make the script wait out a move of the slot instead of failing half way.
            Key journal = Naming.key(JournalKeys.journal(operation.place()));
            return Stream.concat(
                            declared.all().stream().map(key -> key.place() == operation.place() ? key.live() : journal),
                            Stream.of(Naming.key(entry.substring(0, entry.indexOf(' ')))))
                    .toList();
        }
        return wrapped != null && declared.size() == 0 && operation.size() > 0
                ? List.of(operation.main().live())
                : Arrays.asList(declared.live());
    }

    private void writeTrailer(Output out) {
        declared.all().forEach(key -> out.bulk(key.asked().bytes()));
        out.bulk(bytes(entry));
        if (operation.size() == 0) {
            byte[] unknown = bytes(asksForItsNode(operation.naming()) ? Prelude.TARGET : "");
            out.bulk(unknown);
            out.bulk(unknown);
        } else {
            out.bulk(tag(operation.main().home()));
            out.bulk(tag(operation.main().eventualHome()));
        }
        boolean moves = operation.size() > 0 && operation.main().moves();
        out.bulk(bytes(!moves ? "" : operation.main().isRenamed() ? "r" : "m"));
        out.bulk(bytes(Integer.toString(declared.size())));
    }

    private static byte[] tag(Sighting.Home home) {
        return home.otherCluster()
                ? bytes(Prelude.TARGET + Naming.text(home.tag()))
                : home.tag().bytes();
    }

    /** With the SHA and the names that the client knows. */
    public Reply mapError(Reply error) {
        if (wrapped == null || error.isRefusal()) {
            return Renamer.error(error, declared);
        }
        String function = script.function();
        String text = error.text().replace(wrapped.sha(), function == null ? script.sha() : function);
        return Renamer.error(
                Reply.error(function == null ? text : text.replace("user_script", "user_function")), declared);
    }
}
