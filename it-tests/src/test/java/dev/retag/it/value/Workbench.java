package dev.retag.it.value;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.retag.client.names.Key;
import dev.retag.engine.redis.cluster.Cluster;
import dev.retag.engine.redis.wire.Command;
import dev.retag.engine.redis.wire.Commands;
import dev.retag.engine.redis.wire.ServerReply;
import dev.retag.engine.value.format.Fingerprint;
import dev.retag.engine.value.types.Chunks;
import dev.retag.engine.value.types.Destination;
import dev.retag.it.lab.Calls;
import dev.retag.it.lab.Db;
import dev.retag.it.lab.Lab;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Fingerprints and chunked copies of a lab's keys, beside what plain commands say that those keys hold. */
final class Workbench {
    static final Key KEY = Key.of("{a}value");
    static final Key COPY = Key.of("{b}copy");

    private final Db db;
    private final Cluster cluster;
    private long largestReply;
    private long largestCommand;

    Workbench(Lab lab) {
        db = lab.db();
        cluster = lab.connect();
    }

    Cluster cluster() {
        return cluster;
    }

    long largestReply() {
        return largestReply;
    }

    long largestCommand() {
        return largestCommand;
    }

    Fingerprint dumped(Key key) {
        byte[] payload = db.bytes("DUMP", key);
        return payload == null ? null : Fingerprint.of(payload, System.currentTimeMillis());
    }

    Fingerprint read(Commands through) {
        return Chunks.read(through, KEY, System.currentTimeMillis(), element -> {});
    }

    /** Copies KEY to COPY in chunks, running each command from Lua as the engine does. */
    Fingerprint copy() {
        db.call("DEL", COPY);
        List<Command> commands = new ArrayList<>();
        Commands measured = sent -> {
            List<ServerReply> replies = cluster.callAll(sent);
            replies.forEach(reply -> largestReply = Math.max(largestReply, size(reply)));
            return replies;
        };
        Destination destination = new Destination(cluster, COPY, command -> {
            largestCommand = Math.max(largestCommand, command.size());
            commands.add(Command.of("EVAL", "return redis.call(unpack(ARGV))", 1, COPY)
                    .addAll(command));
        });
        Fingerprint fingerprint = Chunks.copy(measured, KEY, destination, System.currentTimeMillis(), element -> {});
        cluster.callAll(commands).forEach(ServerReply::orThrow);
        return fingerprint;
    }

    /** Asserts that chunks read KEY as DUMP does, and rebuild it exactly. */
    void expectExactChunks() {
        Fingerprint whole = dumped(KEY);
        assertThat(read(cluster)).as("the read in chunks").isEqualTo(whole);
        assertThat(copy()).as("the read that copied").isEqualTo(whole);
        assertThat(contents(COPY)).as("the copy").isEqualTo(contents(KEY));
        assertThat(dumped(COPY)).as("the copy's fingerprint").isEqualTo(whole);
        assertThat(bookkeeping(COPY)).as("the copy's bookkeeping").isEqualTo(bookkeeping(KEY));
    }

    /** Equal exactly for equal values, worked out without any of the code under test. */
    List<Object> contents(Key key) {
        String type = db.text("TYPE", key);
        return List.of(
                type,
                switch (type) {
                    case "none" -> "";
                    case "string" -> exact(db.call("GET", key));
                    case "list" -> exact(db.call("LRANGE", key, 0, -1));
                    case "set" -> sorted(db.list("SMEMBERS", key).stream());
                    case "zset" -> scores(db.list("ZRANGE", key, 0, -1, "WITHSCORES"));
                    case "hash" -> hash(key);
                    case "stream" -> stream(key);
                    default -> throw new AssertionError(type);
                });
    }

    private static List<String> scores(List<?> flat) {
        List<String> members = new ArrayList<>();
        for (int i = 0; i < flat.size(); i += 2) {
            double score = Double.parseDouble(Calls.asText(flat.get(i + 1)).replace("inf", "Infinity"));
            members.add(exact(flat.get(i)) + "=" + (score == 0 ? 0 : score));
        }
        return members;
    }

    private List<String> hash(Key key) {
        List<?> names = db.list("HKEYS", key);
        List<?> values = db.list("HMGET", key, names);
        List<?> deadlines =
                Lab.hasFieldDeadlines() ? db.list("HPEXPIRETIME", key, "FIELDS", names.size(), names) : null;
        List<Object> fields = new ArrayList<>();
        for (int i = 0; i < names.size(); i++) {
            fields.add(List.of(names.get(i), values.get(i), deadlines == null ? "" : deadlines.get(i)));
        }
        return sorted(fields.stream());
    }

    private List<String> stream(Key key) {
        Map<String, String> info = db.fields("XINFO", "STREAM", key);
        List<String> parts = new ArrayList<>(List.of(exact(db.call("XRANGE", key, "-", "+"))));
        Stream.of("last-generated-id", "max-deleted-entry-id", "entries-added", "idmp-duration", "idmp-maxsize")
                .forEach(field -> parts.add(field + " " + info.get(field)));
        for (Object group : db.list("XINFO", "GROUPS", key)) {
            Object name = ((List<?>) group).get(1);
            parts.add("group " + exact(name) + Calls.asFields(group).get("last-delivered-id"));
            db.list("XINFO", "CONSUMERS", key, name).forEach(consumer -> parts.add(exact(((List<?>) consumer).get(1))));
            for (Object pending : db.list("XPENDING", key, name, "-", "+", Integer.MAX_VALUE)) {
                List<?> entry = (List<?>) pending;
                parts.add(exact(List.of(entry.get(0), entry.get(1), entry.get(2).equals(-1L), entry.get(3))));
            }
        }
        return parts;
    }

    /** What a copy of a stream keeps though no fingerprint covers it: entries read and the times of delivery. */
    private List<String> bookkeeping(Key key) {
        if (!db.text("TYPE", key).equals("stream")) {
            return List.of();
        }
        List<?> full = db.list("XINFO", "STREAM", key, "FULL", "COUNT", 0);
        return ((List<?>) full.get(full.size() - 1))
                .stream()
                        .map(Calls::asFields)
                        .map(group -> group.get("entries-read") + group.get("pending"))
                        .toList();
    }

    private static List<String> sorted(Stream<?> items) {
        return items.map(Workbench::exact).sorted().toList();
    }

    private static String exact(Object reply) {
        if (reply instanceof List<?> items) {
            return items.stream().map(Workbench::exact).toList().toString();
        }
        return reply instanceof byte[] bytes ? bytes.length + ":" + new String(bytes, ISO_8859_1) : "" + reply;
    }

    private static long size(ServerReply reply) {
        if (reply.isList()) {
            return reply.items().stream().mapToLong(Workbench::size).sum();
        }
        return reply.isNil() || reply.isError() ? 0 : reply.bytes().length;
    }
}
