package dev.retag.engine.value.types;

import dev.retag.client.names.Key;
import dev.retag.engine.redis.wire.Command;
import dev.retag.engine.redis.wire.ServerReply;
import dev.retag.engine.value.format.Digest;
import dev.retag.engine.value.format.Slice;
import dev.retag.engine.value.format.ValueType;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;

/** A hash, with its fields' deadlines on servers that have them. */
public final class HashAdapter extends ScanAdapter {
    private final Set<Source> withoutDeadlines = new HashSet<>();
    private boolean sawDeadline;

    public HashAdapter(Key key) {
        super(key, ValueType.HASH, "HSCAN");
    }

    @Override
    public List<NamedElement> read(Source source, List<Key> names) {
        return withDeadlines(source, readEach(source, "HMGET", names, reply -> !reply.isNil()));
    }

    @Override
    List<NamedElement> current(Source source, List<NamedElement> scanned, long nowMs) {
        List<NamedElement> fields = withDeadlines(source, scanned);
        sawDeadline |= fields.stream().anyMatch(NamedElement::isAbsent);
        return fields.stream()
                .filter(field ->
                        !field.isAbsent() && (field.deadline() == Digest.NO_DEADLINE || field.deadline() > nowMs))
                .toList();
    }

    private List<NamedElement> withDeadlines(Source source, List<NamedElement> fields) {
        if (withoutDeadlines.contains(source)) {
            return fields;
        }
        Command command = Command.of("HPEXPIRETIME", source.key(), "FIELDS", fields.size());
        fields.forEach(field -> command.add(field.name().bytes()));
        ServerReply reply = source.attempt(command);
        if (reply.error().contains("unknown command")) {
            withoutDeadlines.add(source);
            return fields;
        }
        List<ServerReply> deadlines = Source.checked(reply).items();
        Source.expect(deadlines.size() == fields.size());
        List<NamedElement> read = new ArrayList<>(fields.size());
        for (NamedElement field : fields) {
            long deadline = deadlines.get(read.size()).number();
            // HPEXPIRETIME answers -2 for a field that was deleted since its value was read.
            boolean gone = field.isAbsent() || deadline < Digest.NO_DEADLINE;
            sawDeadline |= deadline > 0;
            read.add(
                    gone
                            ? new NamedElement(field.name(), null)
                            : new NamedElement(field.name(), field.value(), deadline));
        }
        return read;
    }

    @Override
    public boolean sawDeadline() {
        return sawDeadline;
    }

    @Override
    public void write(Destination to, List<NamedElement> fields) {
        writeEach(
                to,
                fields,
                "HSET",
                "HDEL",
                field -> List.of(field.name().bytes(), Objects.requireNonNull(field.value())));
        Map<Long, List<byte[]>> due = new TreeMap<>();
        for (NamedElement field : fields) {
            if (field.deadline() != Digest.NO_DEADLINE) {
                due.computeIfAbsent(field.deadline(), unused -> new ArrayList<>())
                        .add(field.name().bytes());
            }
        }
        due.forEach((at, names) -> to.write("HPEXPIREAT", to.key(), at, "FIELDS", names.size(), names));
    }

    @Override
    public void addTo(Digest digest, NamedElement field) {
        digest.field(Slice.of(field.name().bytes()), field.held(), field.deadline());
    }
}
