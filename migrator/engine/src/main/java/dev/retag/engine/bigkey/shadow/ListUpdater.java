package dev.retag.engine.bigkey.shadow;

import dev.retag.client.names.Key;
import dev.retag.engine.bigkey.monitor.ShadowLost;
import dev.retag.engine.bigkey.monitor.WriteLog;
import dev.retag.engine.redis.wire.Command;
import dev.retag.engine.redis.wire.Script;
import dev.retag.engine.redis.wire.ServerReply;
import dev.retag.engine.value.format.Fingerprint;
import dev.retag.engine.value.format.ListHash;
import dev.retag.engine.value.format.PiecewiseHash;
import dev.retag.engine.value.format.ValueType;
import dev.retag.engine.value.types.PageSize;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * Follows a list. Its shadow is a run of the list that grows outwards until nothing is left before or after it.
 *
 * <p>Each turn reads the list's length and the elements around both ends of the run, at a known place in MONITOR's
 * output. The commands up to that place leave a few positions at which the run can lie, mostly one. The true one is
 * among them and agrees with what was read, so if no other agrees, it has been found.
 */
final class ListUpdater implements Shadow.Updater {
    private static final Script ENDS = Script.load(ListUpdater.class, "ends.lua");

    /** How many elements at each end of the run are compared with the list. */
    private static final int OVERLAP = 16;

    /** The most extra elements to read, in case the list has shifted since the last command that MONITOR showed. */
    private static final int MAX_MARGIN = 4096;

    private static final int MAX_MISSES = 4;

    /** Elements of the live list, from this index on. */
    private record Window(long first, List<Key> elements) {
        long end() {
            return first + elements.size();
        }

        boolean contradicts(long index, List<Key> expected) {
            for (long i = Math.max(index, first); i < Math.min(end(), index + expected.size()); i++) {
                if (!elements.get((int) (i - first)).equals(expected.get((int) (i - index)))) {
                    return true;
                }
            }
            return false;
        }

        List<Key> between(long from, long to) {
            return elements.subList((int) (from - first), (int) (to - first));
        }
    }

    private final LiveKey live;
    private final WriteLog log;
    private final Consumer<byte[]> seen;
    private final ListRun run;
    private final ListGaps gaps;
    private final PageSize size = new PageSize();
    private long margin;
    private int misses;

    ListUpdater(LiveKey live, ShadowKey copy, Consumer<byte[]> seen) {
        this.live = live;
        this.log = live.log();
        this.seen = seen;
        this.run = new ListRun(copy);
        this.gaps = new ListGaps(run, seen);
    }

    @Override
    public Shadow.Lag turn() {
        log.drain(gaps::apply);
        int page = size.count();
        int overlap = Math.min(OVERLAP, page);
        long before = run.size() == 0 ? 0 : gaps.least(ListEnd.HEAD);
        long after = run.size() == 0 ? 0 : gaps.least(ListEnd.TAIL);
        long headFrom = Math.max(0, before - page);
        long headTo = before + margin + (run.size() == 0 ? page : 2L * overlap);
        long tailFrom = after + margin + 2L * overlap;
        Command ends = ENDS.on(List.of(live.source().key()), log.marker().bytes());
        List<ServerReply> read = live.source()
                .call(ends.add(headFrom).add(headTo - 1).add(-tailFrom).add(-Math.max(1, after - page + 1)))
                .items();
        log.drainToMarker(gaps::apply);
        long length = read.get(0).number();
        if (length == 0) {
            throw ShadowLost.unexplained();
        }
        Window head = new Window(headFrom, ListRun.elements(read.get(1)));
        Window tail = new Window(Math.max(0, length - tailFrom), ListRun.elements(read.get(2)));
        int elements = head.elements().size() + tail.elements().size();
        size.saw(elements, read.get(1).size() + read.get(2).size());
        live.spend(elements, length);
        long start = run.size() == 0 ? head.first() : locate(length, head, tail, overlap);
        return start < 0 ? Shadow.Lag.FAR : grow(start, length, head, tail);
    }

    /** The index of the run's first element, or -1 if that cannot be told yet. */
    private long locate(long length, Window head, Window tail, int overlap) {
        long least = gaps.least(ListEnd.HEAD);
        long doubt = length - least - run.size() - gaps.least(ListEnd.TAIL);
        if (doubt < 0) {
            throw ShadowLost.unexplained();
        }
        if (doubt > MAX_MARGIN || misses > MAX_MISSES) {
            return startAgain();
        }
        List<Key> first = run.edge(ListEnd.HEAD, overlap);
        List<Key> last = run.edge(ListEnd.TAIL, overlap);
        long[] possible = LongStream.rangeClosed(least, least + doubt)
                .filter(start ->
                        !head.contradicts(start, first) && !tail.contradicts(start + run.size() - last.size(), last))
                .limit(2)
                .toArray();
        if (possible.length == 0 && gaps.allows(doubt, doubt)) {
            throw ShadowLost.unexplained();
        }
        if (possible.length == 1
                ? !gaps.allows(possible[0] - least, least + doubt - possible[0])
                : !gaps.allows(doubt, doubt)) {
            return startAgain();
        }
        misses = possible.length == 1 ? 0 : misses + 1;
        if (misses > 0) {
            margin = Math.min(2 * MAX_MARGIN, 2 * Math.max(margin, doubt));
        }
        return misses == 0 ? possible[0] : -1;
    }

    private long startAgain() {
        run.cut(ListEnd.HEAD, run.size());
        misses = 0;
        return -1;
    }

    private Shadow.Lag grow(long start, long length, Window head, Window tail) {
        long from = Math.min(start, length);
        long to = from + run.size();
        long before = run.size();
        for (Window window : List.of(head, tail)) {
            if (window.first() < from && from <= window.end()) {
                extend(ListEnd.HEAD, window.between(window.first(), from));
                from = window.first();
            }
            if (window.first() <= to && to < window.end()) {
                extend(ListEnd.TAIL, window.between(to, window.end()));
                to = window.end();
            }
        }
        gaps.reset(from, length - to);
        run.settle();
        long left = length - run.size();
        boolean missed = (from > 0 && from == start) || (to < length && to == start + before);
        margin = missed ? Math.min(MAX_MARGIN, 2 * margin + OVERLAP) : margin * 7 / 8;
        return left == 0 ? Shadow.Lag.NONE : left > size.count() ? Shadow.Lag.FAR : Shadow.Lag.NEAR;
    }

    private void extend(ListEnd end, List<Key> elements) {
        elements.forEach(element -> seen.accept(element.bytes()));
        run.extend(end, elements);
    }

    @Override
    public @Nullable Fingerprint fingerprint() {
        ListHash hash = run.hash();
        return hash.weight() < PiecewiseHash.FROM_BYTES ? null : Fingerprint.of(ValueType.LIST, hash.finish());
    }

    @Override
    public boolean wasWritten() {
        return log.wasWritten();
    }
}
