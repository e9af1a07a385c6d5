package dev.retag.client.protocol;

import java.util.Objects;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The operations that are running, with no lock. Each takes a free cell with one compare-and-set. A thread starts at a
 * cache line of its own, so threads seldom touch the same memory; what does not fit there spills into larger tables.
 * Only a hold pays for reading them all.
 */
final class Running {
    private static final int CELLS_PER_LINE = 16;
    private static final int FIRST_SIZE = 128 * CELLS_PER_LINE;
    private static final int PROBES = 8;

    private final Table first = new Table(FIRST_SIZE);

    private static final class Table {
        final AtomicReferenceArray<@Nullable Operation> cells;
        final AtomicReference<@Nullable Table> next = new AtomicReference<>();

        Table(int size) {
            cells = new AtomicReferenceArray<>(size);
        }

        Table larger() {
            if (next.get() == null) {
                next.compareAndSet(null, new Table(2 * cells.length()));
            }
            return Objects.requireNonNull(next.get());
        }

        boolean claim(int position, Operation operation) {
            int cell = position & (cells.length() - 1);
            if (cells.get(cell) != null) {
                return false;
            }
            operation.table = cells;
            operation.cell = cell;
            return cells.compareAndSet(cell, null, operation);
        }
    }

    void add(Operation operation) {
        int line = (int) Thread.currentThread().getId() * CELLS_PER_LINE;
        for (int i = 0; i < PROBES; i++) {
            if (first.claim(line + i, operation)) {
                return;
            }
        }
        for (Table table = first.larger(); ; table = table.larger()) {
            for (int i = 0; i < PROBES; i++) {
                if (table.claim(ThreadLocalRandom.current().nextInt(), operation)) {
                    return;
                }
            }
        }
    }

    void remove(Operation operation) {
        Objects.requireNonNull(operation.table).set(operation.cell, null);
    }

    /** One that passes the test, or null. It sees every operation added before the call and not yet removed. */
    @Nullable
    Operation find(Predicate<Operation> test) {
        for (Table table = first; table != null; table = table.next.get()) {
            for (int cell = 0; cell < table.cells.length(); cell++) {
                Operation operation = table.cells.get(cell);
                if (operation != null && test.test(operation)) {
                    return operation;
                }
            }
        }
        return null;
    }
}
