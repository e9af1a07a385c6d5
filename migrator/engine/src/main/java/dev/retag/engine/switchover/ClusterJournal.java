package dev.retag.engine.switchover;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNull;

import dev.retag.client.names.Key;
import dev.retag.client.names.Slots;
import dev.retag.engine.Words;
import dev.retag.engine.redis.cluster.Cluster;
import dev.retag.engine.redis.cluster.ClusterPair;
import dev.retag.engine.redis.wire.Command;
import dev.retag.engine.redis.wire.ServerReply;
import dev.retag.engine.redis.wire.TransientFault;
import dev.retag.redis.journal.JournalNodes;
import dev.retag.redis.journal.JournalStatus;
import dev.retag.redis.journal.Recovery;
import dev.retag.redis.journal.WriterRecords;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The journal of the proxies' operations across tags, as a runner sees it. */
public record ClusterJournal(ClusterPair clusters) implements JournalNodes, JournalFirst.Journal {
    private static final long LEFT_AFTER_MS = 5_000;

    @Override
    public int places() {
        return clusters.all().size() * Slots.COUNT;
    }

    private Cluster clusterOf(int place) {
        return place < Slots.COUNT ? clusters.source() : clusters.target();
    }

    @Override
    public List<ServerReply> each(List<Placed> commands) {
        Map<Cluster, Iterator<ServerReply>> replies = new HashMap<>();
        commands.stream()
                .collect(Collectors.groupingBy(
                        each -> clusterOf(each.place()),
                        Collectors.mapping(each -> command(each.words()), Collectors.toList())))
                .forEach((cluster, theirs) ->
                        replies.put(cluster, cluster.callAll(theirs).iterator()));
        return commands.stream()
                .map(each ->
                        requireNonNull(replies.get(clusterOf(each.place()))).next())
                .toList();
    }

    @Override
    public List<ServerReply> together(int place, List<List<String>> commands) {
        return clusterOf(place)
                .alone(
                        List.of(place % Slots.COUNT),
                        links -> links.get(0)
                                .send(commands.stream()
                                        .map(ClusterJournal::command)
                                        .toArray(Command[]::new))
                                .get());
    }

    /** Each of the journal's commands is routed by the first of its own keys. */
    private static Command command(List<String> words) {
        Command command = Command.of(words.get(0));
        for (String word : words.subList(1, words.size())) {
            byte[] bytes = word.getBytes(ISO_8859_1);
            command = word.startsWith("retag:") ? command.add(Key.of(bytes)) : command.add(bytes);
        }
        return command;
    }

    /** Whether a proxy has ever been ready to write it. */
    public boolean isInUse() {
        return !new WriterRecords(this).read().newest().isEmpty();
    }

    @Override
    public void finishOld() {
        long now = clusters.source().timeAt(0);
        new Recovery(this).sweep(header -> now - header.writtenAtMs() > LEFT_AFTER_MS);
    }

    /** An entry holds live names, and its markers stay in their slots, so none may be open across a switch. */
    @Override
    public void finishAll() {
        Recovery.Sweep sweep = new Recovery(this).sweep(header -> true);
        if (!sweep.complete()) {
            throw TransientFault.change(
                    "the journal of operations across tags could not be read. retag's user needs +llen and +lrange");
        }
        if (!sweep.open().isEmpty()) {
            throw TransientFault.change("the journal has "
                    + Words.count(sweep.open().size(), "open operation") + " that could not be finished. A node may be"
                    + " full, or retag's user may not write the independent keys");
        }
    }

    public @Nullable JournalStatus status() {
        return JournalStatus.read(this, clusters.source().timeAt(0));
    }
}
