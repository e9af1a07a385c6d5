package dev.retag.it.lab;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Something that runs Redis commands. Arguments are Key, byte[], a collection of arguments, or anything else as its
 * text. Replies are Jedis's raw RESP2 values: byte[], Long, List or null. An error reply throws JedisDataException.
 */
public interface Calls {
    Object call(Object... command);

    default byte[] bytes(Object... command) {
        return (byte[]) call(command);
    }

    default String text(Object... command) {
        return asText(call(command));
    }

    default long number(Object... command) {
        return Long.parseLong(text(command));
    }

    default List<?> list(Object... command) {
        return (List<?>) call(command);
    }

    default List<String> texts(Object... command) {
        return list(command).stream().map(Calls::asText).toList();
    }

    /** A reply that alternates names and values, such as HGETALL's. */
    default Map<String, String> fields(Object... command) {
        return asFields(call(command));
    }

    static String asText(Object reply) {
        if (reply instanceof List<?> items) {
            return items.stream().map(Calls::asText).toList().toString();
        }
        if (reply instanceof byte[] bytes) {
            return new String(bytes, UTF_8);
        }
        return reply == null ? null : reply.toString();
    }

    static Map<String, String> asFields(Object reply) {
        List<?> flat = (List<?>) reply;
        Map<String, String> fields = new LinkedHashMap<>();
        for (int i = 0; i < flat.size(); i += 2) {
            fields.put(asText(flat.get(i)), asText(flat.get(i + 1)));
        }
        return fields;
    }
}
