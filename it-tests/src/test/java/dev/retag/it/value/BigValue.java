package dev.retag.it.value;

import static dev.retag.it.lab.Db.command;

import dev.retag.client.names.Key;
import dev.retag.it.lab.Db;
import dev.retag.it.lab.Lab;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;

/** The types that move in chunks, and how to make a large one of each. */
enum BigValue {
    STRING("STRLEN"),
    LIST("LLEN"),
    SET("SCARD"),
    SORTED_SET("ZCARD"),
    HASH("HLEN"),
    STREAM("XLEN");

    private final String lengthCommand;

    BigValue(String lengthCommand) {
        this.lengthCommand = lengthCommand;
    }

    long length(Db db, Key key) {
        return db.number(lengthCommand, key);
    }

    /** Adds element n, which is unique and has this many bytes that do not compress beside its number. */
    Object[] add(Key key, int n, int bytes) {
        byte[] element = new byte[bytes + 3];
        new Random(n).nextBytes(element);
        System.arraycopy(new byte[] {(byte) n, (byte) (n >> 8), (byte) (n >> 16)}, 0, element, 0, 3);
        return switch (this) {
            case STRING -> command("APPEND", key, element);
            case LIST -> command("RPUSH", key, element);
            case SET -> command("SADD", key, element);
            case SORTED_SET -> command("ZADD", key, n / 7.0, element);
            case HASH -> command("HSET", key, "f" + n, element);
            case STREAM -> command("XADD", key, n + "-1", "n", n, "body", element);
        };
    }

    /** A hash also gets field deadlines, and a stream groups with pending entries, some of them deleted. */
    void fill(Db db, Key key, int elements, int bytes) {
        db.bulk(IntStream.range(0, elements).mapToObj(n -> add(key, n, bytes)));
        if (this == HASH && Lab.hasFieldDeadlines()) {
            db.bulk(IntStream.range(0, elements / 2)
                    .mapToObj(n -> command("HPEXPIREAT", key, 4_000_000_000_000L + n / 3, "FIELDS", 1, "f" + n)));
        }
        if (this == STREAM) {
            for (String group : List.of("billing", "audit", "idle")) {
                db.call("XGROUP", "CREATE", key, group, 0);
            }
            db.call("XREADGROUP", "GROUP", "billing", "first", "COUNT", elements / 4, "STREAMS", key, ">");
            db.call("XREADGROUP", "GROUP", "billing", "second", "COUNT", elements / 4, "STREAMS", key, ">");
            db.call("XREADGROUP", "GROUP", "audit", "first", "COUNT", 20, "STREAMS", key, ">");
            db.call("XGROUP", "CREATECONSUMER", key, "idle", "waiting");
            db.call("XCLAIM", key, "billing", "second", 0, "8-1", "IDLE", 60_000);
            db.call("XACK", key, "billing", "7-1");
            db.call("XDEL", key, "10-1", (elements - 1) + "-1");
            db.call("XTRIM", key, "MINID", "3-0");
        }
    }
}
