package dev.retag.engine.bigkey.shadow;

import dev.retag.cli.html.Page;
import dev.retag.client.names.Key;
import dev.retag.engine.bigkey.monitor.MonitoredWrite;
import dev.retag.engine.bigkey.monitor.ShadowLost;
import dev.retag.engine.redis.wire.Command;
import dev.retag.engine.redis.wire.Reply;
import dev.retag.engine.value.format.Digest;
import dev.retag.engine.value.format.Fingerprint;
import dev.retag.engine.value.format.HashDigest;
import dev.retag.engine.value.format.Slice;
import dev.retag.engine.value.types.Source;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** A hash's fields. A field has the same deadline under both names, so each server expires it by itself. */
final class HashFields implements Elements {
    /** How far two servers' clocks may differ. */
    private static final long SLACK_MS = 1_000;

    private final HashDigest digest = new HashDigest();
    private final Consumer<byte[]> seen;
    private final LongSupplier clock;
    private final Set<Source> withoutDeadlines = new HashSet<>();
    private boolean expiring;

    HashFields(Consumer<byte[]> seen, LongSupplier clock) {
        this.seen = seen;
        this.clock = clock;
    }

    @Override
    public String lengthCommand() {
        return "HLEN";
    }

    @Override
    public Page scan(Source live, String cursor, int count) {
        return Page.scan(live, "HSCAN", 2, cursor, count);
    }

    @Override
    public List<@Nullable Value> read(Source key, List<Key> names) {
        List<Reply> stored = Elements.each(key, "HMGET", names);
        List<Reply> deadlines = deadlines(key, names);
        List<@Nullable Value> values = new ArrayList<>(names.size());
        for (int i = 0; i < names.size(); i++) {
            long deadline =
                    deadlines.isEmpty() ? Digest.NO_DEADLINE : deadlines.get(i).number();
            expiring |= deadline > 0;
            boolean gone = stored.get(i).isNil() || deadline < Digest.NO_DEADLINE;
            values.add(gone ? null : new Value(stored.get(i).bytes(), deadline));
        }
        return values;
    }

    private List<Reply> deadlines(Source key, List<Key> names) {
        if (withoutDeadlines.contains(key)) {
            return List.of();
        }
        Command command = Command.of("HPEXPIRETIME", key.key(), "FIELDS", names.size());
        names.forEach(name -> command.add(name.bytes()));
        Reply reply = key.attempt(command);
        if (reply.error().contains("unknown command")) {
            withoutDeadlines.add(key);
            return List.of();
        }
        return Source.checked(reply).items();
    }

    @Override
    public void write(ShadowKey copy, List<Repair> repairs) {
        List<byte[]> set = new ArrayList<>();
        List<byte[]> removed = new ArrayList<>();
        Map<Long, List<byte[]>> due = new HashMap<>();
        for (Repair repair : repairs) {
            byte[] name = repair.name().bytes();
            Value value = repair.value();
            if (value == null) {
                removed.add(name);
                continue;
            }
            set.add(name);
            set.add(value.bytes());
            if (value.deadline() != Digest.NO_DEADLINE) {
                due.computeIfAbsent(value.deadline(), unused -> new ArrayList<>())
                        .add(name);
            }
        }
        copy.writeAll("HSET", 2, set);
        copy.writeAll("HDEL", 1, removed);
        due.forEach((at, fields) -> copy.write("HPEXPIREAT", copy.key(), at, "FIELDS", fields.size(), fields));
    }

    @Override
    public void count(int sign, Key name, Value value) {
        if (sign > 0) {
            seen.accept(name.bytes());
            seen.accept(value.bytes());
        }
        digest.count(sign, Slice.of(name.bytes()), Slice.of(value.bytes()), value.deadline());
    }

    @Override
    public boolean same(@Nullable Value live, @Nullable Value copy) {
        return Elements.super.same(live, copy) || (live == null && isDue(copy)) || (copy == null && isDue(live));
    }

    private boolean isDue(@Nullable Value value) {
        return value != null && value.deadline() > 0 && value.deadline() <= clock.getAsLong() + SLACK_MS;
    }

    @Override
    public Fingerprint fingerprint() {
        expire();
        return digest.finish();
    }

    private void expire() {
        if (!digest.expire(clock.getAsLong())) {
            throw ShadowLost.forGood("its fields expire at too many different times");
        }
    }

    @Override
    public void mark(MonitoredWrite write, Consumer<Key> touched) {
        switch (write.name()) {
            case "HSET", "HMSET", "HSETNX", "HINCRBY", "HINCRBYFLOAT" -> write.each(2, 2, touched);
            case "HDEL" -> write.each(2, 1, touched);
            case "HGETDEL", "HPERSIST" -> markFields(write, 1, touched);
            case "HEXPIRE", "HPEXPIRE", "HEXPIREAT", "HPEXPIREAT", "HGETEX", "HSETEX" -> {
                expiring = true;
                markFields(write, write.name().equals("HSETEX") ? 2 : 1, touched);
            }
            default -> throw write.notUnderstood();
        }
    }

    /** Options may follow the fields. To mark one of those as well does no harm. */
    private static void markFields(MonitoredWrite write, int step, Consumer<Key> touched) {
        int at = 2;
        while (at < write.size() && !write.word(at).equals("FIELDS")) {
            at++;
        }
        write.each(at + 2, step, touched);
    }

    /** HLEN counts a field that has expired until the server reaps it, so it is then only held against the rest. */
    @Override
    public long shortfall(long liveLength, long copyLength, Consumer<Key> touched) {
        expire();
        return expiring
                ? Math.min(0, liveLength - digest.fieldsAfter(clock.getAsLong() + SLACK_MS))
                : liveLength - copyLength;
    }
}
