package dev.retag.redis.journal;

import dev.retag.redis.ReplyTree;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The proxies' records, by their names. There are several copies, so that one node's loss or old snapshot changes nothing. */
public final class WriterRecords {
    /** Before a writer's name, the field that says up to which of its records a sweep has seen to its entries. */
    private static final String SWEPT = "swept ";

    /** How many of the three copies may miss a write, or be missed by a read, so that every read meets every write. */
    public static final int SPARE_COPIES = 1;

    /** @param unread how many copies could not be read */
    public record View(Map<String, WriterRecord> newest, Set<String> swept, long unread) {}

    private final JournalNodes nodes;

    public WriterRecords(JournalNodes nodes) {
        this.nodes = nodes;
    }

    private List<? extends ReplyTree> onEachCopy(String verb, String... arguments) {
        return nodes.each(JournalKeys.RECORD_SLOTS.stream()
                .map(slot -> new JournalNodes.Placed(
                        slot,
                        Stream.concat(Stream.of(verb, JournalKeys.records(slot)), Stream.of(arguments))
                                .toList()))
                .toList());
    }

    public View read() {
        Map<String, WriterRecord> newest = new HashMap<>();
        Set<String> marks = new HashSet<>();
        List<? extends ReplyTree> copies = onEachCopy("HGETALL");
        for (ReplyTree copy : copies) {
            List<? extends ReplyTree> fields = copy.isError() ? List.of() : copy.items();
            for (int at = 0; at + 1 < fields.size(); at += 2) {
                String name = fields.get(at).raw();
                WriterRecord record = name.startsWith(SWEPT)
                        ? null
                        : WriterRecord.read(fields.get(at + 1).raw());
                if (record == null) {
                    marks.add(name + " " + fields.get(at + 1).raw());
                } else {
                    newest.merge(name, record, (one, other) -> one.atMs() >= other.atMs() ? one : other);
                }
            }
        }
        Set<String> swept = newest.entrySet().stream()
                .filter(each -> marks.contains(
                        SWEPT + each.getKey() + " " + each.getValue().atMs()))
                .map(Map.Entry::getKey)
                .collect(Collectors.toSet());
        return new View(
                newest, swept, copies.stream().filter(ReplyTree::isError).count());
    }

    /** Gives the errors of the copies that did not take it. The HDEL of a script lets a full node take it too. */
    public List<String> publish(String writer, WriterRecord record) {
        String script = "redis.call('HDEL', KEYS[1], '') return redis.call('HSET', KEYS[1], ARGV[1], ARGV[2])";
        return nodes
                .each(JournalKeys.RECORD_SLOTS.stream()
                        .map(slot -> new JournalNodes.Placed(
                                slot, List.of("EVAL", script, "1", JournalKeys.records(slot), writer, record.text())))
                        .toList())
                .stream()
                .filter(ReplyTree::isError)
                .map(ReplyTree::error)
                .toList();
    }

    public void markSwept(String writer, WriterRecord last) {
        onEachCopy("HSET", SWEPT + writer, Long.toString(last.atMs()));
    }

    public void remove(String writer) {
        onEachCopy("HDEL", writer, SWEPT + writer);
    }
}
