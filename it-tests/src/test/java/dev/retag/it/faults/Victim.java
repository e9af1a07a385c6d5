package dev.retag.it.faults;

import dev.retag.client.names.Key;
import dev.retag.it.lab.Db;
import dev.retag.it.lab.Orders;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/** The part that a struck node or slot plays in the job. */
enum Victim {
    SOURCE,
    TARGET,
    GATE;

    /** A key in that slot. A target is one that the workload writes, on a node with no other part if there is one. */
    Key key(Db db) {
        return switch (this) {
            case SOURCE -> Key.of(Orders.TAG);
            case GATE -> Orders.GATE;
            case TARGET -> {
                List<?> others = List.of(db.home(Orders.TAG), db.home(Orders.GATE));
                yield IntStream.range(0, 10)
                        .mapToObj(order -> Orders.newName("live-0-" + order, "counter"))
                        .min(Comparator.comparing(key -> others.contains(db.home(key))))
                        .orElseThrow();
            }
        };
    }
}
