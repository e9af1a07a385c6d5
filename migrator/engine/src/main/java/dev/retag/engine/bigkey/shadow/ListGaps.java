package dev.retag.engine.bigkey.shadow;

import dev.retag.client.names.Key;
import dev.retag.engine.bigkey.monitor.MonitoredWrite;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;

/**
 * Works out from MONITOR where the shadow's run lies in the live list: at least how many elements stand before it, and
 * at least how many after. Whatever a command may have touched is cut from the run and so joins one of these gaps.
 *
 * <p>The figures are lower bounds because MONITOR does not say which of its lists a BLPOP took from, whether a move had
 * anything to move, or when a blocked move was served. A command that counts on exact positions is repeated on the run
 * only while no such doubt is known about the end that it counts from, and the next read must bear that out.
 */
final class ListGaps {
    private static final int MAX_REMOVED = 10_000;

    private static final class Gap {
        long least;

        /** Whether the gap may be longer than its lower bound. */
        boolean loose;

        /** Whether a blocked BLMOVE may add to the gap at any time. */
        boolean fed;

        /** Whether the gap may hold other values than those pushed. */
        boolean unknown;

        /**
         * Whether a command was replayed on the shadow on the assumption that this gap has exactly its known length.
         */
        boolean reliedOn;

        final Set<Key> pushed = new HashSet<>();

        boolean isLoose() {
            return loose || fed;
        }

        boolean mayHold(Key value) {
            return isLoose() || (least > 0 && (unknown || pushed.contains(value)));
        }
    }

    private final ListRun run;
    private final Consumer<byte[]> seen;
    private final Gap head = new Gap();
    private final Gap tail = new Gap();

    ListGaps(ListRun run, Consumer<byte[]> seen) {
        this.run = run;
        this.seen = seen;
    }

    long least(ListEnd end) {
        return gap(end).least;
    }

    /** Whether the replayed commands were right, given how much longer than assumed each gap has turned out. */
    boolean allows(long moreBefore, long moreAfter) {
        return (moreBefore == 0 || !head.reliedOn) && (moreAfter == 0 || !tail.reliedOn);
    }

    /** Sets the gaps to the lengths that were just read from the live list. */
    void reset(long before, long after) {
        for (ListEnd end : ListEnd.values()) {
            Gap gap = gap(end);
            gap.reliedOn = false;
            gap.least = end == ListEnd.HEAD ? before : after;
            gap.loose = false;
            gap.unknown = gap.least > 0;
            gap.pushed.clear();
        }
    }

    void apply(MonitoredWrite write) {
        switch (write.name()) {
            case "LPUSH", "LPUSHX" -> push(ListEnd.HEAD, write);
            case "RPUSH", "RPUSHX" -> push(ListEnd.TAIL, write);
            case "LPOP" -> pop(ListEnd.HEAD, write.size() > 2 ? write.number(2) : 1, write.size() <= 3);
            case "RPOP" -> pop(ListEnd.TAIL, write.size() > 2 ? write.number(2) : 1, write.size() <= 3);
            case "BLPOP" -> pop(ListEnd.HEAD, 1, write.isKey(1));
            case "BRPOP" -> pop(ListEnd.TAIL, 1, write.isKey(1));
            case "LMPOP" -> popFirstOf(write, 1);
            case "BLMPOP" -> popFirstOf(write, 2);
            case "RPOPLPUSH", "BRPOPLPUSH" -> move(write, ListEnd.TAIL, ListEnd.HEAD);
            case "LMOVE", "BLMOVE" -> move(write, ListEnd.of(write, 3), ListEnd.of(write, 4));
            case "LTRIM" -> trim(write.number(2), write.number(3));
            case "LSET" -> set(write.number(2), write.argument(3));
            case "LREM" -> remove(write.number(2), write.argument(3));
            case "LINSERT" -> insert(write);
            default -> throw write.notUnderstood();
        }
    }

    private void push(ListEnd end, MonitoredWrite write) {
        gap(end).least += write.size() - 2;
        write.each(2, 1, gap(end).pushed::add);
    }

    /** Replays a pop of up to this many elements. */
    private void pop(ListEnd end, long count, boolean certain) {
        Gap gap = gap(end);
        cut(end, count - gap.least);
        gap.least = Math.max(0, gap.least - Math.max(0, count));
        gap.loose |= !certain;
    }

    private void popFirstOf(MonitoredWrite write, int countAt) {
        int endAt = countAt + 1 + (int) Math.max(0, Math.min(write.size(), write.number(countAt)));
        long count = write.size() > endAt + 1 ? write.number(endAt + 2) : 1;
        pop(ListEnd.of(write, endAt), count, write.isKey(countAt + 1));
    }

    private void move(MonitoredWrite write, ListEnd from, ListEnd to) {
        boolean blocking = write.name().startsWith("B");
        if (write.isKey(1)) {
            pop(from, 1, true);
        }
        if (write.isKey(2)) {
            Gap gap = gap(to);
            gap.unknown = true;
            if (write.isKey(1) && !blocking) {
                gap.least++;
            } else {
                gap.loose = true;
                gap.fed |= blocking && !write.isKey(1);
            }
        }
    }

    private void trim(long start, long stop) {
        if (start < 0 || stop >= 0) {
            head.reliedOn = true;
            tail.reliedOn = true;
            if (head.isLoose() || tail.isLoose()) {
                cut(ListEnd.HEAD, run.size());
            }
        }
        long length = head.least + run.size() + tail.least;
        pop(ListEnd.HEAD, start < 0 ? length + start : start, true);
        pop(ListEnd.TAIL, stop < 0 ? -stop - 1 : length - stop - 1, true);
    }

    private void set(long index, Key value) {
        ListEnd end = index < 0 ? ListEnd.TAIL : ListEnd.HEAD;
        long depth = (index < 0 ? -index - 1 : index) - gap(end).least;
        head.unknown = true;
        tail.unknown = true;
        if (depth < 0) {
            return;
        }
        if (gap(end).isLoose()) {
            cut(end, depth + 1);
            return;
        }
        gap(end).reliedOn = true;
        if (depth < run.size()) {
            seen.accept(value.bytes());
            run.set(index < 0 ? run.size() - 1 - depth : depth, value);
        }
    }

    private void remove(long count, Key value) {
        ListEnd from = count < 0 ? ListEnd.TAIL : ListEnd.HEAD;
        long most = count == 0 ? Long.MAX_VALUE : Math.abs(count);
        List<Long> found = run.size() == 0 ? List.of() : run.find(value, from, Math.min(most, MAX_REMOVED));
        if (found.size() == MAX_REMOVED) {
            cut(from, run.size());
        } else if (!found.isEmpty() && count != 0 && gap(from).mayHold(value)) {
            cutAround(found);
        } else if (!found.isEmpty()) {
            gap(from).reliedOn |= count != 0;
            run.remove(value, from, found);
            most -= found.size();
        }
        for (Gap gap : List.of(head, tail)) {
            if (most > 0 && gap.mayHold(value)) {
                gap.least = Math.max(0, gap.least - most);
                gap.loose = true;
            }
        }
    }

    private void insert(MonitoredWrite write) {
        String side = write.word(2);
        if (!side.equals("BEFORE") && !side.equals("AFTER")) {
            throw write.notUnderstood();
        }
        Key pivot = write.argument(3);
        List<Long> found = run.size() == 0 ? List.of() : run.find(pivot, ListEnd.HEAD, 1);
        if (!found.isEmpty() && !head.mayHold(pivot)) {
            head.reliedOn = true;
            seen.accept(write.argument(4).bytes());
            run.insert(side, pivot, found.get(0), write.argument(4));
            return;
        }
        if (!found.isEmpty()) {
            cutAround(found);
        }
        head.loose |= head.mayHold(pivot);
        tail.loose |= tail.mayHold(pivot);
    }

    /** Cuts these positions from the run, with all that lies between them and the nearer end. */
    private void cutAround(List<Long> positions) {
        long fromHead = positions.get(positions.size() - 1) + 1;
        long fromTail = run.size() - positions.get(0);
        cut(fromHead <= fromTail ? ListEnd.HEAD : ListEnd.TAIL, Math.min(fromHead, fromTail));
    }

    private void cut(ListEnd end, long count) {
        long taken = Math.min(count, run.size());
        if (taken > 0) {
            run.cut(end, taken);
            gap(end).least += taken;
            gap(end).unknown = true;
        }
    }

    private Gap gap(ListEnd end) {
        return end == ListEnd.HEAD ? head : tail;
    }
}
