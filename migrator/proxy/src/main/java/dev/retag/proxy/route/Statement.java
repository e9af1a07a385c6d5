package dev.retag.proxy.route;

import static java.util.Objects.requireNonNull;

import dev.retag.client.names.Key;
import dev.retag.proxy.resp.Reply;
import dev.retag.proxy.resp.Request;
import dev.retag.redis.CommandSpec;
import dev.retag.redis.CommandTable;
import dev.retag.redis.split.KeyUse;
import dev.retag.redis.split.Splitting;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** One command with its treatment and its keys found. */
public final class Statement {
    private static final int[] NO_POSITIONS = {};

    private final Request request;
    private final CommandSpec spec;
    private final Treatment treatment;
    private final int[] positions;
    private final Key[] keys;
    private final @Nullable ScriptText script;
    private @Nullable StoredFunction function;

    public Statement(Request request, CommandSpec spec, Treatment treatment, @Nullable ScriptText script) {
        this.request = request;
        this.spec = spec;
        this.treatment = treatment;
        this.script = script;
        this.positions = treatment == Treatment.SHARD_PUBLISH || treatment == Treatment.SUBSCRIPTION
                ? NO_POSITIONS
                : spec.keyPositions(request);
        this.keys = new Key[positions.length];
        for (int i = 0; i < keys.length; i++) {
            keys[i] = request.argument(positions[i]);
        }
    }

    /** One of the proxy's own making. The server must have the command. */
    public static Statement of(CommandTable commands, Request request) {
        CommandSpec spec = requireNonNull(commands.find(request));
        return new Statement(request, spec, Treatment.of(spec, request), null);
    }

    /** The same command with other arguments. */
    public Statement with(Request other) {
        return new Statement(other, spec, treatment, script);
    }

    public Statement running(ScriptText text) {
        return new Statement(request, spec, treatment, text);
    }

    public Statement calling(StoredFunction stored) {
        Statement known = with(request);
        known.function = stored;
        return known;
    }

    /** Whether it is an FCALL that is known to use no key but those it is given. */
    public boolean callsPlainFunction() {
        return function != null && function.library().isPlain();
    }

    /** Null unless it runs Lua that the proxy knows. */
    public @Nullable RunRecord runs() {
        return script != null ? script.runs() : function != null ? function.runs() : null;
    }

    public Request request() {
        return request;
    }

    public CommandSpec spec() {
        return spec;
    }

    public Treatment treatment() {
        return treatment;
    }

    /** Where each key stands in the request. */
    public int[] positions() {
        return positions;
    }

    public Key[] keys() {
        return keys;
    }

    public @Nullable ScriptText script() {
        return script;
    }

    public boolean mayRunAway() {
        RunRecord runs = runs();
        return runs != null && runs.mayRunAway();
    }

    public boolean writes() {
        return !spec.isReadOnly();
    }

    public Splitting splitting() {
        return Splitting.of(spec, request);
    }

    public List<KeyUse> uses() {
        return KeyUse.of(spec, request, script == null ? null : script.lua());
    }

    /** Whether it is Lua that may use other keys than those it is given. */
    public boolean buildsNames() {
        return treatment == Treatment.FUNCTION
                || (script != null && !script.lua().isPlain());
    }

    /** As a finding names it, with no argument that could be a value. */
    public String title() {
        if (script != null) {
            return script.function() != null
                    ? "FCALL " + script.function()
                    : "EVALSHA " + script.sha().substring(0, 8);
        }
        return treatment == Treatment.FUNCTION
                ? "FCALL " + request.shown(1)
                : spec.name().toUpperCase(Locale.ROOT);
    }

    /** The command with these names for its keys. */
    public Request withKeys(List<Key> names) {
        List<String> words = request.words();
        for (int i = 0; i < positions.length; i++) {
            words.set(positions[i], Naming.text(names.get(i)));
        }
        return Request.of(words);
    }

    /** The same command for only the keys at these indexes. It must be one that {@link Splitting#isTagByTag}. */
    public Statement only(List<Integer> indexes) {
        int width = splitting() == Splitting.PAIRS ? 2 : 1;
        List<String> words = new ArrayList<>(List.of(request.text(0)));
        if (positions[0] > 1) {
            words.add(Integer.toString(indexes.size()));
        }
        indexes.forEach(index -> IntStream.range(0, width).forEach(i -> words.add(request.text(positions[index] + i))));
        IntStream.range(positions[positions.length - 1] + width, request.size())
                .forEach(at -> words.add(request.text(at)));
        return with(Request.of(words));
    }

    /** Puts together the replies to {@link #only} of each of these groups. */
    public Reply merge(List<List<Integer>> groups, List<Reply> replies) {
        return switch (splitting()) {
            case COUNTS -> Reply.sum(replies);
            case VALUES ->
                Reply.merge(replies, all -> {
                    Reply[] values = new Reply[keys.length];
                    for (int group = 0; group < groups.size(); group++) {
                        Iterator<Reply> found = all.get(group).items().iterator();
                        groups.get(group).forEach(index -> values[index] = found.next());
                    }
                    return Reply.array(values);
                });
            default -> Reply.merge(replies, all -> all.get(0));
        };
    }
}
