package dev.retag.engine.bigkey.shadow;

import dev.retag.cli.html.Page;
import dev.retag.client.names.Key;
import dev.retag.engine.bigkey.monitor.MonitoredWrite;
import dev.retag.engine.value.format.Digest;
import dev.retag.engine.value.format.Fingerprint;
import dev.retag.engine.value.format.Kind;
import dev.retag.engine.value.format.Slice;
import dev.retag.engine.value.types.Source;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A sorted set's members. What a pop or a range removal took is found by {@link RankSearch}. */
final class SortedSetMembers implements Elements {
    private static final Set<String> OPTIONS = Set.of("NX", "XX", "GT", "LT", "CH", "INCR");

    private final Digest digest;

    SortedSetMembers(Consumer<byte[]> seen) {
        digest = new Digest(0, seen);
    }

    @Override
    public String lengthCommand() {
        return "ZCARD";
    }

    @Override
    public Page scan(Source live, String cursor, int count) {
        return Page.scan(live, "ZSCAN", 2, cursor, count);
    }

    @Override
    public List<@Nullable Value> read(Source key, List<Key> names) {
        List<@Nullable Value> values = new ArrayList<>(names.size());
        Elements.each(key, "ZMSCORE", names)
                .forEach(score -> values.add(score.isNil() ? null : new Value(score.bytes())));
        return values;
    }

    @Override
    public void write(ShadowKey copy, List<Repair> repairs) {
        List<byte[]> added = new ArrayList<>();
        List<byte[]> removed = new ArrayList<>();
        for (Repair repair : repairs) {
            Value score = repair.value();
            if (score == null) {
                removed.add(repair.name().bytes());
            } else {
                added.add(score.bytes());
                added.add(repair.name().bytes());
            }
        }
        copy.writeAll("ZADD", 2, added);
        copy.writeAll("ZREM", 1, removed);
    }

    @Override
    public void count(int sign, Key name, Value value) {
        digest.count(sign, () -> digest.scored(Slice.of(name.bytes()), score(value.bytes())));
    }

    /** Servers print the same score in different ways. */
    @Override
    public boolean same(@Nullable Value live, @Nullable Value copy) {
        return Elements.super.same(live, copy)
                || (live != null && copy != null && score(live.bytes()) == score(copy.bytes()));
    }

    static double score(byte[] text) {
        return Digest.parseScore(Slice.of(text).ascii());
    }

    @Override
    public Fingerprint fingerprint() {
        return digest.finish(Kind.SORTED_SET);
    }

    @Override
    public void mark(MonitoredWrite write, Consumer<Key> touched) {
        switch (write.name()) {
            case "ZADD" -> write.each(afterOptions(write) + 1, 2, touched);
            case "GEOADD" -> write.each(afterOptions(write) + 2, 3, touched);
            case "ZINCRBY" -> write.each(3, 1, touched);
            case "ZREM" -> write.each(2, 1, touched);
            case "ZPOPMIN", "ZPOPMAX", "BZPOPMIN", "BZPOPMAX", "ZMPOP", "BZMPOP" -> {}
            case "ZREMRANGEBYRANK", "ZREMRANGEBYSCORE", "ZREMRANGEBYLEX" -> {}
            default -> throw write.notUnderstood();
        }
    }

    private static int afterOptions(MonitoredWrite write) {
        int at = 2;
        while (OPTIONS.contains(write.word(at))) {
            at++;
        }
        return at;
    }

    @Override
    public boolean findRemoved(Source live, Source copy, Consumer<Key> touched) {
        new RankSearch(live, copy, touched).run();
        return true;
    }
}
