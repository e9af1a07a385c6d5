package dev.retag.it.value;

import static dev.retag.it.lab.Db.command;
import static dev.retag.it.value.Workbench.KEY;

import dev.retag.it.lab.Lab;
import java.util.Random;

/** Random commands on one key. They draw from small pools, so that the same value is reached by different roads. */
final class RandomWrites {
    /** Text at the edges of each integer encoding, and text that only looks like an integer. */
    private static final String[] NUMBERS =
            ("0 -0 00 +1 1.0 12 13 -1 127 128 -128 -129 4095 4096 -4096 -4097 32767 32768 "
                            + "-32769 8388607 8388608 -8388609 2147483647 2147483648 -2147483649 9223372036854775807 "
                            + "9223372036854775808 -9223372036854775808")
                    .split(" ");

    /** Lengths at the edges of each string encoding, and of a listpack's trailing length. */
    private static final int[] LENGTHS = {
        0, 1, 20, 21, 63, 64, 125, 126, 252, 253, 254, 4095, 4096, 16377, 16378, 16379, 16383, 16384
    };

    private static final String[] SCORES =
            "0 -0 1 -7 0.1 0.30000000000000004 1e22 1e-300 4.9e-324 1.7976931348623157e308 9007199254740993 inf -inf"
                    .split(" ");
    private static final long FAR_AWAY = 4_000_000_000_000L;

    private final Random random;
    private final boolean integersOnly;
    private final int variety;
    private long lastId;

    RandomWrites(Random random) {
        this.random = random;
        integersOnly = random.nextInt(4) == 0;
        variety = random.nextBoolean() ? 3 : 100;
    }

    /** The server may refuse it. */
    Object[] next(String type) {
        int choice = random.nextInt(10);
        return switch (type) {
            case "string" ->
                switch (choice) {
                    case 0 -> command("APPEND", KEY, word());
                    case 1 -> command("INCR", KEY);
                    case 2 -> command("SETBIT", KEY, random.nextInt(200), random.nextInt(2));
                    default -> command("SET", KEY, word());
                };
            case "list" ->
                switch (choice) {
                    case 0, 1 -> command("LREM", KEY, 1, word());
                    case 2 -> command("RPOPLPUSH", KEY, KEY);
                    case 3 -> command("LSET", KEY, random.nextInt(4), word());
                    case 4 -> command("LPOP", KEY);
                    default -> command(choice < 7 ? "LPUSH" : "RPUSH", KEY, word());
                };
            case "set" -> command(choice < 3 ? "SREM" : "SADD", KEY, word(), word());
            case "zset" -> choice < 3 ? command("ZREM", KEY, word()) : command("ZADD", KEY, score(), word());
            case "hash" -> hash(choice);
            default -> stream();
        };
    }

    private Object[] hash(int choice) {
        if (choice < 2) {
            return command("HDEL", KEY, word());
        }
        if (choice < 5 && Lab.hasFieldDeadlines()) {
            return choice == 2
                    ? command("HPERSIST", KEY, "FIELDS", 1, word())
                    : command("HPEXPIREAT", KEY, FAR_AWAY + (1L << random.nextInt(40)), "FIELDS", 2, word(), word());
        }
        return command("HSET", KEY, word(), word());
    }

    private Object[] stream() {
        String group = "g" + random.nextInt(2);
        String consumer = "c".repeat(random.nextInt(3));
        return switch (random.nextInt(24)) {
            case 0, 1, 2 -> command("XGROUP", "CREATE", KEY, group, 0, "MKSTREAM");
            case 3 -> command("XREADGROUP", "GROUP", group, consumer, "STREAMS", KEY, 0);
            case 4, 5, 6 -> command("XREADGROUP", "GROUP", group, consumer, "COUNT", 3, "STREAMS", KEY, ">");
            case 7 -> command("XACK", KEY, group, oldId());
            case 8 -> command("XCLAIM", KEY, group, consumer, 0, oldId(), "IDLE", random.nextInt(100_000));
            case 9 -> command("XCLAIM", KEY, group, consumer, 0, oldId(), "JUSTID");
            case 10, 11 -> command("XDEL", KEY, oldId());
            case 12 -> command("XTRIM", KEY, "MAXLEN", random.nextInt(4));
            case 13 -> command("XGROUP", random.nextBoolean() ? "DELCONSUMER" : "CREATECONSUMER", KEY, group, consumer);
            case 14 -> command("XGROUP", "SETID", KEY, group, oldId());
            case 15 -> command("XSETID", KEY, id(++lastId));
            case 16 -> command("XCFGSET", KEY, "IDMP-MAXSIZE", 99 + random.nextInt(3));
            case 17 -> command("XNACK", KEY, group, "FAIL", "IDS", 1, oldId());
            case 18, 19 -> command("XADD", KEY, id(++lastId), word(), word(), word(), word());
            default -> command("XADD", KEY, id(++lastId), "n", word());
        };
    }

    private String oldId() {
        return id(Math.max(1, lastId - random.nextInt(8)));
    }

    /** Ids grow past the largest signed number, in both halves. */
    private static String id(long n) {
        return Long.toUnsignedString(n / 3 * 900_000_000_000_000_000L) + "-"
                + Long.toUnsignedString(n % 3 * 9_200_000_000_000_000_000L);
    }

    private String score() {
        return random.nextInt(4) == 0
                ? Double.toString(Double.longBitsToDouble(random.nextLong()))
                : SCORES[random.nextInt(SCORES.length)];
    }

    private Object word() {
        int pick = random.nextInt(variety);
        if (integersOnly) {
            return (long) Math.pow(-3, pick % 40);
        }
        if (pick % 3 < 2) {
            return NUMBERS[pick % NUMBERS.length];
        }
        byte[] bytes = new byte[LENGTHS[pick / 3 % LENGTHS.length]];
        if (pick < 3 * LENGTHS.length) {
            new Random(pick).nextBytes(bytes); // the others are zeros, which DUMP compresses
        }
        return bytes;
    }
}
