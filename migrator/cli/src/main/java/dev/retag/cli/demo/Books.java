package dev.retag.cli.demo;

import static java.util.Objects.requireNonNullElse;

import dev.retag.client.names.Key;
import dev.retag.client.names.Mapping;
import dev.retag.engine.redis.cluster.Cluster;
import dev.retag.engine.redis.wire.Command;
import dev.retag.engine.redis.wire.ServerReply;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads the shop's records from the nodes, under their new names and past the proxy. */
record Books(Cluster cluster, Mapping mapping) {
    private Key live(String oldName) {
        return requireNonNullElse(mapping.forward(Key.of(oldName)), Key.of(oldName));
    }

    private @Nullable String field(String oldName, String field) {
        ServerReply value = cluster.call(Command.of("HGET", live(oldName), field));
        return value.isNil() ? null : value.text();
    }

    @Nullable
    String state(String order) {
        return field(order, "state");
    }

    /** How many of the two totals and the index of open orders are not these. */
    long differences(long booked, long paid, List<Integer> unpaid) {
        List<Integer> open = cluster.call(Command.of("ZRANGE", live(Shop.OPEN_ORDERS), 0, -1)).items().stream()
                .map(order -> (int) order.number())
                .toList();
        return Stream.of(
                        Long.toString(booked).equals(field(Shop.TAKINGS, "booked")),
                        Long.toString(paid).equals(field(Shop.TAKINGS, "paid")),
                        open.equals(unpaid))
                .filter(right -> !right)
                .count();
    }
}
