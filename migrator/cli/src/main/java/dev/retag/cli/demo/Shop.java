package dev.retag.cli.demo;

import dev.retag.client.names.Key;
import dev.retag.client.names.Mapping;
import dev.retag.engine.redis.cluster.Cluster;
import dev.retag.engine.redis.cluster.KeyScan;
import dev.retag.engine.redis.wire.Command;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** The sample data: the orders of a few ordinary tenants and an oversized one. */
final class Shop {
    static final int BIG_TENANT = 42;
    static final int BIG_TENANT_ORDERS = 5_000;
    static final int ORDINARY_TENANTS = 12;

    static final String OPEN_ORDERS = "{tenant:42}:open";
    static final String TAKINGS = "{tenant:42}:ledger";
    private static final int ORDINARY_ORDERS = 60;
    private static final int BATCH = 500;
    private static final List<String> PARTS = List.of("head", "items", "note");

    private record Order(int tenant, int number) {
        Key key(String part) {
            return Key.of(name(tenant, number, part));
        }
    }

    private Shop() {}

    static String name(int tenant, int order, String part) {
        return "{tenant:" + tenant + "}:order:" + order + ":" + part;
    }

    static void fill(Cluster cluster) {
        inBatches(orders -> {
            List<Command> commands = new ArrayList<>();
            for (Order order : orders) {
                int n = order.number();
                commands.add(
                        Command.of("HSET", order.key("head"), "customer", n % 997, "state", "open", "cents", n * 7));
                commands.add(Command.of("RPUSH", order.key("items"), "sku-" + n % 89, "sku-" + n % 97));
                commands.add(Command.of("SET", order.key("note"), "Leave it at the door. ".repeat(16), "EX", 3600));
            }
            cluster.callAll(commands);
        });
    }

    /** How many of the keys that {@link #fill} wrote are not under the name that the mapping gives them. */
    static long missing(Cluster cluster, Mapping mapping) {
        AtomicLong missing = new AtomicLong();
        inBatches(orders -> cluster.callAll(orders.stream()
                        .flatMap(order -> PARTS.stream().map(order::key))
                        .map(key -> Command.of("EXISTS", Objects.requireNonNullElse(mapping.forward(key), key)))
                        .toList())
                .forEach(found -> missing.addAndGet(1 - found.number())));
        return missing.get();
    }

    static long underOldNames(Cluster cluster, Mapping mapping) {
        AtomicLong left = new AtomicLong();
        KeyScan.each(
                cluster,
                KeyScan.Scope.of(mapping.sources()),
                keys -> left.addAndGet(keys.stream()
                        .filter(key -> mapping.forward(key) != null)
                        .count()));
        return left.get();
    }

    private static void inBatches(Consumer<List<Order>> batch) {
        List<Order> orders = new ArrayList<>();
        IntStream.range(0, BIG_TENANT_ORDERS).forEach(n -> orders.add(new Order(BIG_TENANT, n)));
        for (int n = 0; n < ORDINARY_TENANTS * ORDINARY_ORDERS; n++) {
            orders.add(new Order(1 + n % ORDINARY_TENANTS, n / ORDINARY_TENANTS));
        }
        for (int from = 0; from < orders.size(); from += BATCH) {
            batch.accept(orders.subList(from, Math.min(orders.size(), from + BATCH)));
        }
    }
}
