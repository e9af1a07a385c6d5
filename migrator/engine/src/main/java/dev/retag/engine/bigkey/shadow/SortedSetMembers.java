package dev.retag.engine.bigkey.shadow;

import dev.retag.client.names.Key;
import dev.retag.engine.bigkey.monitor.MonitoredWrite;
import dev.retag.engine.value.format.ValueType;
import dev.retag.engine.value.types.NamedElement;
import dev.retag.engine.value.types.SortedSetAdapter;
import dev.retag.engine.value.types.Source;
import java.util.Set;
import java.util.function.Consumer;

/** A sorted set's members. What a pop or a range removal took is found by {@link RankSearch}. */
final class SortedSetMembers extends ScannedElements {
    private static final Set<String> OPTIONS = Set.of("NX", "XX", "GT", "LT", "CH", "INCR");

    SortedSetMembers(Key key, Consumer<byte[]> seen) {
        super(new SortedSetAdapter(key), ValueType.ZSET, seen);
    }

    @Override
    public boolean same(NamedElement live, NamedElement copy) {
        return live.holdsTheSameAs(copy)
                || (!live.isAbsent()
                        && !copy.isAbsent()
                        && SortedSetAdapter.score(live) == SortedSetAdapter.score(copy));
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
