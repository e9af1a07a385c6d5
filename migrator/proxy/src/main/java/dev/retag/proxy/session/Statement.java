package dev.retag.proxy.session;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.retag.client.names.Key;
import dev.retag.client.names.SlotSet;
import dev.retag.client.protocol.Sighting;
import dev.retag.proxy.command.CommandSpec;
import dev.retag.proxy.command.Handling;
import dev.retag.proxy.gate.Findings;
import dev.retag.proxy.names.Names;
import dev.retag.proxy.names.Placement;
import dev.retag.proxy.resp.Output;
import dev.retag.proxy.resp.Reply;
import dev.retag.proxy.resp.ReplyReader;
import dev.retag.proxy.resp.Request;
import dev.retag.proxy.script.Prelude;
import dev.retag.proxy.script.Script;
import dev.retag.proxy.upstream.Node;
import dev.retag.proxy.upstream.Upstream;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** One command with its keys found: how to write it under live names, and how to map its reply back. */
final class Statement {
    private static final byte[][] EVAL = {bytes("EVAL"), bytes("EVAL_RO")};
    private static final byte[][] EVALSHA = {bytes("EVALSHA"), bytes("EVALSHA_RO")};

    final Request request;
    final CommandSpec spec;
    final int[] positions;
    final Key[] keys;
    final @Nullable Script script;

    Statement(Request request, CommandSpec spec, @Nullable Script script) {
        this.request = request;
        this.spec = spec;
        this.script = script;
        this.positions = spec.keyPositions(request);
        this.keys = new Key[positions.length];
        for (int i = 0; i < keys.length; i++) {
            keys[i] = Key.of(request.bytes(positions[i]));
        }
    }

    private static byte[] bytes(String text) {
        return text.getBytes(ISO_8859_1);
    }

    /** As a finding names it, with no argument that could be a value. */
    String title() {
        if (script != null) {
            return "EVALSHA " + script.sha().substring(0, 8);
        }
        return spec.handling() == Handling.FUNCTION
                ? "FCALL " + Key.of(request.bytes(1))
                : spec.name().toUpperCase(Locale.ROOT);
    }

    /** Whether it is Lua that runs where old names are or were, and so may build one. */
    boolean buildsNames(Placement placement) {
        boolean lua = script != null || spec.handling() == Handling.FUNCTION;
        SlotSet old = placement.names().oldSlots();
        return lua && !old.isEmpty() && (keys.length == 0 || placement.moves() || old.contains(keys[0].slot()));
    }

    /** Why the command cannot be mapped, or null if it can. */
    @Nullable
    String obstacle(Placement placement) {
        if (!placement.moves()) {
            return null;
        }
        if (spec.handling() == Handling.SORT
                && IntStream.range(2, request.size() - 1).anyMatch(this::isSortPattern)) {
            return "the BY and GET patterns of SORT name keys that cannot be mapped. Read those keys in the application";
        }
        boolean exports = spec.handling() == Handling.EXPORT
                && (!spec.name().equals("copy")
                        || IntStream.range(3, request.size())
                                .anyMatch(at -> request.is(at, "db") && request.number(at + 1) != 0));
        return exports ? title() + " would carry a key's live name out of the job. Use DUMP and RESTORE" : null;
    }

    private boolean isSortPattern(int at) {
        return (request.is(at, "by") || request.is(at, "get"))
                && request.text(at + 1).contains("*");
    }

    Request withNames(Key[] names) {
        List<String> words = request.words();
        for (int i = 0; i < positions.length; i++) {
            words.set(positions[i], Names.text(names[i]));
        }
        return Request.of(words);
    }

    /** {@code asText} sends a script's text even if the client gave its SHA, so that it cannot meet NOSCRIPT. */
    void send(
            Upstream to,
            ReplyReader.Receiver receiver,
            Placement placement,
            @Nullable Prelude prelude,
            boolean asText) {
        if (script != null) {
            sendScript(script.with(script.isMappable() ? prelude : null), to, receiver, placement, asText);
        } else if (placement.isRenamed()) {
            request.writeTo(to.expect(receiver), 0, positions, placement.live());
        } else {
            to.send(request, receiver);
        }
    }

    private void sendScript(
            Script.Sent sent, Upstream to, ReplyReader.Receiver receiver, Placement placement, boolean asText) {
        boolean bySha = !asText && spec.name().startsWith("evalsha");
        if (bySha && to.firstUseOf(sent.sha())) {
            to.send(Request.of("SCRIPT", "LOAD", new String(sent.text(), ISO_8859_1)), Upstream.IGNORE);
        }
        Output out = to.expect(receiver);
        out.header('*', request.size() + (sent.prelude() == null ? 0 : keys.length + 2));
        out.bulk((bySha ? EVALSHA : EVAL)[spec.name().endsWith("_ro") ? 1 : 0]);
        out.bulk(bySha ? bytes(sent.sha()) : sent.text());
        request.writeTo(out, 2, positions, placement.live());
        if (sent.prelude() != null) {
            for (Key key : keys) {
                out.bulk(key.bytes());
            }
            for (byte[] word : Prelude.trailer(placement)) {
                out.bulk(word);
            }
        }
    }

    /** Whether {@link #mapBack} might change this reply. Most are passed on with no copy. */
    boolean needsMapping(Placement placement, byte[] bytes, int from, int to) {
        if (script != null) {
            return bytes[from] == '-' || Prelude.isReport(bytes, from, to);
        }
        return placement.isRenamed()
                && (bytes[from] == '-' || spec.handling() == Handling.POP || spec.handling() == Handling.STREAMS);
    }

    Reply mapBack(Reply reply, Placement placement, @Nullable Prelude prelude, Findings findings) {
        if (reply.isError()) {
            return mapError(reply.text(), placement, prelude);
        }
        if (script != null) {
            return unwrap(reply, placement, findings);
        }
        if (!reply.isAggregate() || !placement.isRenamed()) {
            return reply;
        }
        return switch (spec.handling()) {
            case POP -> rename(reply, Integer.MAX_VALUE, placement);
            case STREAMS ->
                reply.isMap()
                        ? rename(reply, 2, placement)
                        : reply.withItems(reply.items().stream()
                                .map(stream -> rename(stream, 2, placement))
                                .toList());
            default -> reply;
        };
    }

    /** Maps the first item, and each one a stride further on. */
    private static Reply rename(Reply reply, long stride, Placement placement) {
        List<Reply> items = reply.items();
        for (long at = 0; at < items.size(); at += stride) {
            items.set(
                    (int) at, Reply.bulk(placement.askedFor(items.get((int) at).text())));
        }
        return reply.withItems(items);
    }

    private Reply unwrap(Reply reply, Placement placement, Findings findings) {
        List<Reply> report = reply.items();
        if (report.size() != 3 || !report.get(0).text().equals(Prelude.MARK)) {
            return reply;
        }
        Names names = placement.names();
        Key astray = Names.key(report.get(1).text());
        if (!names.anySwitched()) {
            Sighting parted = keys.length == 0
                    ? null
                    : Sighting.crossSlot(names.mapping(), names.hasTarget(), title(), List.of(keys[0], astray), "");
            Key example = names.mapping().forward(astray) == null && placement.moves() ? keys[0] : astray;
            findings.add(
                    names, parted != null ? parted : new Sighting(Sighting.BUILT_NAME, title(), List.of(example), ""));
        }
        return report.get(2);
    }

    private Reply mapError(String error, Placement placement, @Nullable Prelude prelude) {
        String text = script == null
                ? error
                : error.replace(
                        script.with(script.isMappable() ? prelude : null).sha(), script.sha());
        for (int i = 0; i < keys.length && placement.isRenamed(); i++) {
            text = text.replace(Names.text(placement.live()[i]), Names.text(keys[i]));
        }
        return Reply.error(text);
    }

    /** Reports what the split would break, short of keys that part: only the caller knows which belong together. */
    void inspect(Client client, Placement placement) {
        if (!placement.moves() || placement.isRenamed()) {
            return;
        }
        Names names = placement.names();
        if (spec.handling() == Handling.FUNCTION || (script != null && !script.isMappable())) {
            List<Key> moving = IntStream.range(0, keys.length)
                    .filter(placement::moves)
                    .limit(1)
                    .mapToObj(i -> keys[i])
                    .toList();
            client.shared.findings().add(names, new Sighting(Sighting.BUILT_NAME, title(), moving, ""));
        }
        if (placement.moves(0)) {
            Node node = client.shared
                    .cluster(names.hasTarget() && client.shared.target() != null)
                    .topology()
                    .owner(placement.eventual()[0].slot());
            if (node != null) {
                client.worker.rights.check(client.login, placement, spec.isReadOnly(), node, this::withNames);
            }
        }
    }
}
