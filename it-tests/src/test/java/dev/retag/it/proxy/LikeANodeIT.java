package dev.retag.it.proxy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.retag.it.lab.Lab;
import dev.retag.it.lab.Orders;
import dev.retag.it.lab.Waits;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What an application gets from its node it gets from the proxy, where only a real server can show that. */
@Tag("every-server")
class LikeANodeIT {
    private static final String A = "{tenant:42}:order:1:a";

    @AutoClose
    final Lab lab = Lab.open();

    final BareGate gate = new BareGate(lab);
    final Served proxy = Served.start(lab);
    final Wire wire = proxy.connect();

    @Test
    void scriptsCountSubscribersFindTheirNodeAndRunThroughAnyProxy() {
        Wire listener = proxy.connect();
        listener.call("SUBSCRIBE", "expired");
        String sha = wire.call("SCRIPT", "LOAD", "return redis.call('PUBLISH', 'expired', ARGV[1])");
        gate.cutOver();
        Wire second = Served.start(lab).connect();
        IntStream.range(0, 8).forEach(order -> {
            assertThat(second.call("EVALSHA", sha, 1, Orders.oldName(order, "a"), order))
                    .isEqualTo("1");
            assertThat(listener.next()).isEqualTo("[message, expired, " + order + "]");
            assertThat(wire.call("EVAL", "return redis.call('INCR', ARGV[1])", 0, Orders.oldName(order, "a")))
                    .isEqualTo("1");
            assertThat(lab.db().text("GET", Orders.newName(order, "a"))).isEqualTo("1");
        });
    }

    @Test
    void aRunawayScriptCanBeKilled() {
        lab.configure("lua-time-limit", 500);
        wire.send("EVAL", "while true do end", 1, A);
        Wire operator = proxy.connect();
        Waits.until("a BUSY", () -> operator.call("GET", A).startsWith("-BUSY"));
        assertThat(operator.last("MULTI", "INCR " + A)).startsWith("-BUSY");
        assertThat(operator.call("EXEC")).startsWith("-EXECABORT");
        Waits.until("the kill", () -> operator.call("SCRIPT", "KILL").equals("OK"));
        assertThat(wire.next()).contains("killed");
        assertThat(wire.call("INCR", A)).isEqualTo("1");
    }

    @Test
    void aFlushTakesTheLiveKeysAndLeavesTheGate() {
        for (Runnable before : List.<Runnable>of(() -> {}, gate::cutOver)) {
            before.run();
            assertThat(wire.last("SET " + A + " 1", "SET other 1", "DBSIZE")).isEqualTo("2");
            assertThat(wire.last("FLUSHDB", "DBSIZE")).isEqualTo("0");
            assertThat(lab.db().text("EXISTS", Orders.GATE)).isEqualTo("1");
        }
        assertThat(lab.oracle().keys("*")).isEmpty();
    }

    @Test
    void aClientOutlivesItsPasswordAndNeedsOnlyItsOwnChannels() {
        String channel = "__keyspace@0__:" + A;
        lab.configure("notify-keyspace-events", "KA");
        lab.addUser("shop", "first", "resetchannels &" + channel + " ~* +@all");
        Wire listener = proxy.connect();
        assertThat(listener.last("AUTH shop first", "SUBSCRIBE other")).startsWith("-NOPERM");
        assertThat(listener.call("SUBSCRIBE", channel)).isEqualTo("[subscribe, " + channel + ", 1]");
        assertThat(wire.last("AUTH shop first", "PING")).isEqualTo("PONG");
        gate.cutOver();
        IntStream.range(2, 10).forEach(order -> wire.call("GET", Orders.oldName(order, "a")));
        lab.db().nodes().forEach(node -> node.call("ACL", "SETUSER", "shop", "resetpass", ">second"));

        assertThat(wire.call("SET", A, 1)).isEqualTo("OK");
        assertThat(listener.next()).isEqualTo("[message, " + channel + ", set]");
        assertThat(proxy.connect().last("AUTH shop first")).startsWith("-WRONGPASS");
        assertThat(gate.findings()).noneMatch(field -> field.startsWith("proxy-acl"));
    }

    @Test
    void aShardChannelJoinsProxiedAndDirectClientsAndAFunctionOnAKeptKeyIsReported() {
        assumeTrue(Lab.isAtLeast(7, 0));
        String channel = "waiters:{tenant:42}";
        Wire direct = lab.own(new Wire(lab.db().home(channel).port()));
        Wire proxied = proxy.connect();
        Wire plain = proxy.connect();
        Stream.of(direct, proxied).forEach(listener -> listener.call("SSUBSCRIBE", channel));
        plain.call("PSUBSCRIBE", "*");
        assertThat(wire.call("SPUBLISH", channel, "one")).isEqualTo("2");
        lab.db().home(channel).call("SPUBLISH", channel, "two");
        for (Wire listener : List.of(direct, proxied)) {
            assertThat(List.of(listener.next(), listener.next()))
                    .containsExactly("[smessage, " + channel + ", one]", "[smessage, " + channel + ", two]");
        }

        wire.call(
                "FUNCTION",
                "LOAD",
                "#!lua name=shop\nlocal n = 0 redis.register_function('one', function(k) n = n + 1 redis.call('GET', k[1] .. n) return n end)");
        assertThat(wire.call("FCALL", "one", 1, "{tenant:42}:kept")).isEqualTo("1");
        Waits.until("the finding", () -> gate.findings().stream().anyMatch(field -> field.startsWith("built-name")));

        gate.cutOver();
        wire.call(
                "EVAL",
                "redis.call('SPUBLISH', ARGV[1], 'three') redis.call('PUBLISH', 'news', 'four')",
                1,
                A,
                channel);
        assertThat(proxied.next()).isEqualTo("[smessage, " + channel + ", three]");
        assertThat(Stream.generate(plain::next)
                        .filter(message -> !message.contains(", retag:"))
                        .findFirst())
                .contains("[pmessage, *, news, four]");
    }

    @Test
    void theNamesThatAFunctionBuildsAreMapped() {
        assumeTrue(Lab.isAtLeast(7, 0));
        wire.call("FUNCTION", "LOAD", """
                #!lua name=notes
                local function note(keys, args) return redis.call(args[1], keys[1] .. ':note') end
                redis.register_function('write', note)
                redis.register_function{function_name='read', callback=note, flags={'no-writes'}}""");
        assertThat(wire.call("FCALL", "write", 1, A, "INCR")).isEqualTo("1");
        gate.cutOver();
        lab.db().call("SET", Orders.newName(1, "a:note"), 5);
        assertThat(wire.call("FCALL", "write", 1, A, "INCR")).isEqualTo("6");
        assertThat(wire.call("FCALL_RO", "read", 1, A, "GET")).isEqualTo("6");
        assertThat(wire.call("FCALL", "read", 1, A, "INCR")).contains("Write commands are not allowed");
        assertThat(wire.call("FCALL_RO", "write", 1, A, "GET")).contains("write flag");
        assertThat(gate.findings()).noneMatch(field -> field.startsWith("built-name"));
    }

    @Test
    void subkeyEventsAndSortPatternsOfNewServersKeepTheirOldNames() {
        assumeTrue(!Lab.isValkey() && Lab.isAtLeast(8, 8));
        lab.configure("notify-keyspace-events", "hSTIV");
        Wire listener = proxy.connect();
        listener.call("PSUBSCRIBE", "__subkey*");
        wire.call("HSET", A, "f", 1);
        List<String> before = Stream.generate(listener::next).limit(4).toList();
        gate.cutOver();
        wire.call("HSET", A, "f", 1);
        assertThat(Stream.generate(listener::next).limit(4)).isEqualTo(before).allMatch(event -> event.contains(A));

        String order = "{tenant:42}:order:1:";
        wire.last("RPUSH " + order + "list 1 2", "SET " + order + "w1 9", "SET " + order + "w2 8");
        assertThat(wire.call("SORT", order + "list", "BY", order + "w*", "GET", order + "w*"))
                .isEqualTo("[8, 9]");
    }
}
