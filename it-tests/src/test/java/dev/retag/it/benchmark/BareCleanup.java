package dev.retag.it.benchmark;

import static dev.retag.it.benchmark.BareConnection.word;

import dev.retag.client.names.Slots;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/**
 * One worker's deletes for {@link BareJob}. A write before the WATCH is reported by the barrier, one after it aborts the
 * transaction with retag's own fenced script, and EXISTS finds one that came right after the delete.
 */
final class BareCleanup {
    private static final int WATCHED = 64;
    private static final byte[] WATCH = word("WATCH");
    private static final byte[] EXISTS = word("EXISTS");
    private static final byte[] ONE = word(1);

    private final List<BareConnection> connections = new ArrayList<>();
    private final int port;
    private final BareFeed feed;
    private final byte[] script;
    private final byte[] mark;

    BareCleanup(int port, BareFeed feed, byte[] script, int slot) {
        this.port = port;
        this.feed = feed;
        this.script = script;
        this.mark = word(markIn(slot));
    }

    static String markIn(int slot) {
        return "retag:{" + Slots.tagOf(slot) + "}:bare:mark";
    }

    void delete(List<byte[]> names) throws IOException {
        List<List<byte[]>> groups = new ArrayList<>();
        for (int from = 0; from < names.size(); from += WATCHED) {
            groups.add(names.subList(from, Math.min(names.size(), from + WATCHED)));
        }
        if (groups.isEmpty()) {
            return;
        }
        while (connections.size() < groups.size()) {
            connections.add(new BareConnection(port));
        }
        for (int i = 0; i < groups.size(); i++) {
            naming(connections.get(i), WATCH, groups.get(i)).queue("MULTI").flush();
        }
        skipReplies(groups.size());
        feed.barrier();
        for (int i = 0; i < groups.size(); i++) {
            transaction(connections.get(i), groups.get(i));
        }
        skipReplies(groups.size());
        if (!naming(connections.get(0), EXISTS, names).flush().read().equals(0L)) {
            throw new IOException("an old name was not deleted");
        }
    }

    /** The arguments are those of delete.lua. With no `del` events, it never uses its scratch name. */
    private void transaction(BareConnection node, List<byte[]> group) throws IOException {
        node.command(9 + group.size()).add(BareJob.EVALSHA).add(script).add(word(2 + group.size()));
        group.forEach(node.add(mark).add(mark)::add);
        node.add(BareJob.NO_FENCE).add(ONE).add(ONE).add(ONE).queue("EXEC").flush();
    }

    private void skipReplies(int groups) throws IOException {
        for (BareConnection node : connections.subList(0, groups)) {
            node.skip(2);
        }
    }

    private static BareConnection naming(BareConnection node, byte[] verb, List<byte[]> names) {
        names.forEach(node.command(1 + names.size()).add(verb)::add);
        return node;
    }
}
