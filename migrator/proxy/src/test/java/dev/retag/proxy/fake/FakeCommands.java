package dev.retag.proxy.fake;

import dev.retag.proxy.resp.Reply;
import dev.retag.proxy.resp.Request;
import dev.retag.proxy.route.Statement;
import dev.retag.redis.CommandTable;
import java.util.List;
import java.util.stream.Stream;

/** A server's table of commands, in the short form that Redis 6.2 gives. */
public final class FakeCommands {
    /** Names, then the arity, the flag, and the first key, the last and the step. */
    private static final String DESCRIBED = """
            get type ttl: 2 readonly 1 1 1
            hget: 3 readonly 1 1 1
            xrevrange: -4 readonly 1 1 1
            mget exists: -2 readonly 1 -1 1
            incr: 2 write 1 1 1
            set rpush hset sadd: -3 write 1 1 1
            del unlink: -2 write 1 -1 1
            mset: -3 write 1 -1 2
            rename: 3 write 1 2 1
            copy: -3 write 1 2 1
            blpop: -3 write 1 -2 1
            watch: -2 fast 1 -1 1
            sort: -2 write 1 1 1
            xread: -4 readonly 0 0 0
            eval evalsha: -3 noscript 0 0 0
            fcall: -3 noscript 3 3 1
            spublish: 3 pubsub 1 1 1
            ssubscribe: -2 pubsub 1 -1 1
            publish wait: 3 fast 0 0 0
            subscribe psubscribe client script function cluster config scan auth select keys echo ft.search: -2 fast 0 0 0
            unsubscribe punsubscribe sunsubscribe hello ping info flushdb: -1 fast 0 0 0
            multi exec discard unwatch reset asking readonly dbsize monitor: 1 fast 0 0 0
            """;

    public static final CommandTable TABLE = new CommandTable(
            Reply.array(DESCRIBED.lines().flatMap(FakeCommands::entries).toList()));

    private FakeCommands() {}

    private static Stream<Reply> entries(String line) {
        String[] facts = line.split(": ")[1].split(" ");
        return Stream.of(line.split(": ")[0].split(" "))
                .map(name -> Reply.array(
                        Reply.bulk(name),
                        Reply.bulk(facts[0]),
                        Reply.strings(List.of(facts[1])),
                        Reply.bulk(facts[2]),
                        Reply.bulk(facts[3]),
                        Reply.bulk(facts[4])));
    }

    /** From words that are divided by spaces. */
    public static Statement statement(String command) {
        return Statement.of(TABLE, Request.of(command.split(" ")));
    }
}
