package dev.retag.it.proxy;

import static org.assertj.core.api.Assertions.assertThat;

import dev.retag.client.names.Key;
import dev.retag.client.names.SlotSet;
import dev.retag.it.lab.Lab;
import dev.retag.it.lab.LabNode;
import dev.retag.it.lab.Orders;
import dev.retag.it.lab.Seeds;
import dev.retag.it.lab.Waits;
import dev.retag.proxy.resp.Reply;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * One client sends random commands, transactions and scripts whose keys are in several new tags. It must get the replies
 * that the tag's own node gives, and leave the same data.
 */
@Tag("every-server")
class SplitDifferentialIT {
    static final String PLAN = Orders.PLAN + """
            independent:
              - "{tenant:42}:order:<id>:free"
              - "{tenant:42}:ledger"
            """;

    private static final long DEADLINE = System.currentTimeMillis() + 86_400_000;

    /** An @ is any independent key, and M is a key of the one order that is not independent. */
    private static final List<String> COMMANDS = List.of("""
            SET @ 7; SET @ 9007199254740993 PXAT DEADLINE; SET M 3; RPUSH @ a b c; RPUSH M x y; SADD @ a b; SADD @ b c d; SADD M a d
            ZADD @ 1.5 a 2 b; ZADD M 0.1 a 3 c; PFADD @ a b; PFADD M c; DEL @ @; DEL M @; UNLINK @ @ @; DEL @ @ @ @; DEL M
            MSET @ 1 @ 2 @ 3; MSET M 1 @ 2; MSETEX 2 @ 1 @ 2 PXAT DEADLINE; MGET @ M @; EXISTS @ @ M
            SUNION @ @ M; SINTER @ @; SDIFF M @; SINTERCARD 2 @ @; SUNIONSTORE @ @ @; SINTERSTORE M @ @; SDIFFSTORE @ M @; SUNIONSTORE @ M M @
            ZUNION 2 @ @ WITHSCORES; ZINTER 2 M @ WITHSCORES; ZUNIONSTORE @ 3 @ M @ WEIGHTS 1 2 3; ZINTERSTORE M 2 @ @; ZDIFFSTORE @ 2 @ @
            ZRANGESTORE @ M 0 -1; PFCOUNT @ @ M; PFMERGE @ @ M; PFMERGE M @; BITOP OR @ @ @; BITOP XOR @ M @; BITOP NOT M @; LCS @ M
            COPY @ @; COPY M @ REPLACE; COPY @ M; COPY M @; SORT @ ALPHA STORE @; SORT M ALPHA STORE @
            RENAME @ @; RENAME M @; SMOVE @ @ b; SMOVE M @ a; LMOVE @ @ LEFT RIGHT; LMOVE M @ RIGHT LEFT; RPOPLPUSH @ @; LMOVE @ @ UP DOWN
            """.strip().split("; |\n"));

    private static final List<String> IN_MULTI = List.of(
            "INCR @",
            "INCR M",
            "GET @",
            "SET @ 1",
            "RPUSH @ a",
            "LPOP @ 2",
            "ZINCRBY @ 0.25 a",
            "ZSCORE @ a",
            "SADD M e",
            "MSET @ 1 @ 2",
            "MGET @ @",
            "DEL @ M",
            "PING",
            "TYPE @",
            "BLPOP @ 0",
            "EVAL return(redis.call('INCR',KEYS[1])) 1 @");

    /** Each gets an order's key and two independent ones. None fails on a key of another tag, which would not stop it. */
    private static final List<String> SCRIPTS = List.of(
            "redis.call('DEL', KEYS[1]) redis.call('SET', KEYS[2], 1.5) redis.call('SET', KEYS[3], 41) return redis.call('INCR', KEYS[3])",
            "if redis.call('EXISTS', KEYS[1]) == 1 then redis.pcall('RPUSH', KEYS[2], KEYS[1]) end return 'done'",
            "local far = KEYS[2] redis.call('SET', far, 'x') local n = redis.call('APPEND', far, ARGV[1]) return {1, n, redis.pcall('LPOP', KEYS[3])}",
            "redis.call('SET', KEYS[2], 'before the error') redis.call('INCRBY', KEYS[1], 'x') redis.call('SET', KEYS[3], 'never')",
            "redis.call('SET', ARGV[1] .. 'ledger', 5) return redis.call('INCRBYFLOAT', ARGV[1] .. 'ledger', 0.5)",
            "return redis.pcall('ZINCRBY', KEYS[2], 0.25, 'a')");

    @AutoClose
    final Lab lab = Lab.open();

    private final Random random = new Random(Seeds.of("differential.seed"));

    @Test
    void operationsAcrossTagsGetTheNodesOwnRepliesAndLeaveItsData() {
        lab.plan(PLAN);
        BareGate gate = new BareGate(lab);
        Served proxy = Served.start(lab);
        for (int protocol : List.of(2, 3)) {
            Wire node = lab.own(new Wire(lab.db().home(Orders.TAG).port()));
            node.call("HELLO", protocol);
            Set<String> known = node.send("COMMAND").read().items().stream()
                    .map(entry -> entry.items().get(0).text().toUpperCase(Locale.ROOT))
                    .collect(Collectors.toSet());
            List<List<String>> conversation = Stream.generate(this::operation)
                    .filter(each -> known.contains(each.get(0).get(0)))
                    .limit(1200)
                    .flatMap(List::stream)
                    .toList();
            List<Reply> wanted = node.pipeline(conversation);
            Map<Key, String> data = takeData(Orders::renamed);

            gate.switchTo(protocol == 2 ? SlotSet.ALL : SlotSet.parse("0-9000"));
            List<Reply> found = proxy.connect(protocol).pipeline(conversation);

            assertThat(IntStream.range(0, wanted.size())
                            .filter(i -> !shown(found.get(i), conversation.get(i))
                                    .equals(shown(wanted.get(i), conversation.get(i))))
                            .mapToObj(i -> conversation.subList(Math.max(0, i - 4), i + 1) + ": " + found.get(i)
                                    + " for " + wanted.get(i))
                            .limit(3))
                    .isEmpty();
            assertThat(takeData(Orders::renamed)).isEqualTo(data);
        }
        Waits.until(
                "the journal and its markers to go",
                () -> lab.db().primaries().stream()
                        .allMatch(node -> node.texts("KEYS", "retag:journal:*").isEmpty()));
    }

    /** A set has no order, and a script's error names the line of the prelude. */
    private static String shown(Reply reply, List<String> command) {
        if (reply.isError()) {
            return reply.text().replaceAll("@?user_script:\\d+", "");
        }
        return command.get(0).matches("SUNION|SINTER|SDIFF")
                ? reply.items().stream().map(Reply::toString).sorted().toList().toString()
                : reply.toString();
    }

    private List<List<String>> operation() {
        int kind = random.nextInt(10);
        if (kind == 0) {
            return List.of(Stream.concat(Stream.of("EVAL", pick(SCRIPTS)), words("3 M @ @ {tenant:42}:").stream())
                    .toList());
        }
        if (kind > 2) {
            return List.of(words(pick(COMMANDS)));
        }
        List<List<String>> transaction = new ArrayList<>(kind == 1 ? List.of(words("WATCH M")) : List.of());
        transaction.add(List.of("MULTI"));
        Stream.generate(() -> words(pick(IN_MULTI)))
                .limit(1 + random.nextInt(4))
                .forEach(transaction::add);
        transaction.add(List.of("EXEC"));
        return transaction;
    }

    private String pick(List<String> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    private List<String> words(String command) {
        return Stream.of(command.split(" "))
                .map(word -> switch (word) {
                    case "@" ->
                        random.nextInt(7) == 0
                                ? "{tenant:42}:ledger"
                                : Orders.oldName(random.nextInt(6), "free").toString();
                    case "M" -> Orders.oldName(1, "head").toString();
                    case "DEADLINE" -> Long.toString(DEADLINE);
                    default -> word;
                })
                .toList();
    }

    /** Each key's digest and deadline, by its new name. It deletes them. */
    private Map<Key, String> takeData(UnaryOperator<Key> newName) {
        Map<Key, String> data = new TreeMap<>();
        for (LabNode node : lab.db().primaries()) {
            for (String key : node.texts("KEYS", "{tenant*")) {
                // A HyperLogLog's header caches its count, and only the copy was counted.
                Object contents = node.text("TYPE", key).equals("string")
                                && node.text("GETRANGE", key, 0, 3).equals("HYLL")
                        ? node.text("STRLEN", key)
                        : node.texts("DEBUG", "DIGEST-VALUE", key);
                data.put(
                        newName.apply(Key.of(key)),
                        contents + (Lab.isAtLeast(7, 0) ? " " + node.text("PEXPIRETIME", key) : ""));
                node.call("DEL", key);
            }
        }
        return data;
    }
}
