package dev.retag.it.lab;

import static dev.retag.it.lab.Db.command;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.retag.client.names.Key;
import java.util.List;
import java.util.function.IntFunction;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The data set that most tests split: one tenant's orders. */
public final class Orders {
    public static final String JOB = "tenant-42";
    public static final String TAG = "{tenant:42}";
    public static final String OLD_NAMES = "{tenant:42}:order:*";
    public static final String NEW_NAMES = "{tenant:42:order:*";
    public static final Key GATE = Key.of("retag:{tenant-42}:gate");
    public static final Key HOLD = Key.of("retag:{tenant-42}:hold");
    public static final Key CLIENTS = Key.of("retag:{tenant-42}:clients");
    public static final String PLAN = """
            job: tenant-42
            rules:
              - from: "{tenant:42}:order:<id>:<rest*>"
                to: "{tenant:42:order:<id>}:<rest>"
            """;

    private static final Pattern OLD_PREFIX = Pattern.compile("^\\{tenant:42}:order:([^:]+):");

    private Orders() {}

    public static Key oldName(Object order, String rest) {
        return Key.of("{tenant:42}:order:" + order + ":" + rest);
    }

    public static Key newName(Object order, String rest) {
        return Key.of("{tenant:42:order:" + order + "}:" + rest);
    }

    /** The name that {@link #PLAN} gives a key, worked out without the product's patterns. */
    public static Key renamed(Key key) {
        return Key.of(OLD_PREFIX
                .matcher(Oracle.text(key))
                .replaceFirst("{tenant:42:order:$1}:")
                .getBytes(ISO_8859_1));
    }

    static Stream<Object[]> small(int orders) {
        long tomorrow = System.currentTimeMillis() + 86_400_000;
        return IntStream.range(0, orders)
                .boxed()
                .flatMap(n -> Stream.of(
                        command("HSET", oldName(n, "head"), "id", n, "state", "open", "total", n * 7, "buyer", "b" + n),
                        command("RPUSH", oldName(n, "items"), "sku" + n, "sku" + (n + 1), 3),
                        command("ZADD", oldName(n, "bids"), n / 4.0, "first", n + 1, "second"),
                        command("SET", oldName(n, "note"), ("note " + n).repeat(8), "PXAT", tomorrow + n)));
    }

    /** Each type in its compact and its general encoding, awkward names, and two keys that must stay. */
    static Stream<Object[]> everyType() {
        Key stream = oldName("s", "events");
        Key shrunk = oldName("c", "shrunk");
        byte[] allBytes = new byte[256];
        IntStream.range(0, 256).forEach(i -> allBytes[i] = (byte) (255 - i));
        Stream<Object[]> common = Stream.of(
                command("SET", Key.parse("{tenant:42}:order:b:\\xc3\\x28\\x00\\r\\n"), allBytes),
                command("SET", Key.parse("{tenant:42}:order:b:\\xc3\\x29\\x00\\r\\n"), ""),
                command("SET", oldName("größe", ""), -7, "PX", 5_000_000_000L),
                command("SET", oldName("b", "a b{c}\"d\""), "compressible ".repeat(500)),
                command("SETBIT", oldName("b", "bits"), 9001, 1),
                command("PFADD", oldName("b", "sparse"), "x", "y"),
                command("PFADD", oldName("b", "dense"), many(4000, i -> List.of("v" + i))),
                command("RPUSH", oldName("c", "long"), many(900, i -> List.of("entry " + i, i))),
                command("HSET", oldName("c", "narrow"), "a", 1, "", allBytes.length),
                command("HSET", oldName("c", "wide"), many(600, i -> List.of("k" + i, i * i))),
                command("SADD", oldName("c", "integers"), -1, 70_000, 5_000_000_000L),
                command("SADD", oldName("c", "words"), many(600, i -> List.of("w" + i))),
                command("SADD", shrunk, "kept", many(600, i -> List.of("w" + i))),
                command("SREM", shrunk, many(600, i -> List.of("w" + i))),
                command("ZADD", oldName("c", "extremes"), "+inf", "top", "-inf", "bottom", "1e-300", "tiny"),
                command("ZADD", oldName("c", "ranking"), many(300, i -> List.of(i / 3.0, "p" + i))),
                command("GEOADD", oldName("c", "places"), 4.9, 52.37, "depot"),
                command("XADD", stream, "1-0", "step", "placed"),
                command("XADD", stream, "2-0", "step", "paid"),
                command("XADD", stream, "3-0", "step", "packed", "by", "robot"),
                command("XADD", stream, "4-0", "step", "void"),
                command("XDEL", stream, "4-0"),
                command("XGROUP", "CREATE", stream, "shipping", 0),
                command("XREADGROUP", "GROUP", "shipping", "dock", "COUNT", 2, "STREAMS", stream, ">"),
                command("XGROUP", "CREATE", oldName("s", "quiet"), "audit", "$", "MKSTREAM"),
                command("SET", Key.of("{tenant:42}:settings"), "matched by no rule"),
                command("SET", Key.of("{tenant:420}:order:1:head"), "a neighbour's"));
        Stream<Object[]> fieldDeadlines = Stream.of(
                command("HPEXPIRE", oldName("c", "narrow"), 86_400_000, "FIELDS", 1, "a"),
                command("HPEXPIRE", oldName("c", "wide"), 86_400_000, "FIELDS", 2, "k1", "k599"));
        return Lab.hasFieldDeadlines() ? Stream.concat(common, fieldDeadlines) : common;
    }

    private static List<List<?>> many(int count, IntFunction<List<?>> element) {
        return IntStream.range(0, count).mapToObj(element).toList();
    }
}
