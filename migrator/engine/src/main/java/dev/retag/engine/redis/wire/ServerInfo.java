package dev.retag.engine.redis.wire;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The fields of an INFO reply. */
public record ServerInfo(Map<String, String> fields) {
    private static final Pattern NUMBER = Pattern.compile("-?\\d{1,18}");
    private static final Pattern ONLINE_REPLICA = Pattern.compile("ip=([^,]*),port=(\\d+),state=online,offset=(\\d+)");

    public static ServerInfo of(List<ServerReply> sections) {
        Map<String, String> fields = new HashMap<>();
        for (ServerReply section : sections) {
            section.text().lines().forEach(line -> {
                int colon = line.indexOf(':');
                if (colon > 0) {
                    fields.put(line.substring(0, colon), line.substring(colon + 1));
                }
            });
        }
        return new ServerInfo(fields);
    }

    /** Empty if the server has no such field. */
    public String text(String field) {
        return fields.getOrDefault(field, "");
    }

    public boolean has(String field) {
        return !text(field).isEmpty();
    }

    /** Managed services leave fields out, so each caller says what is safe to assume then. */
    public long number(String field, long ifMissing) {
        return NUMBER.matcher(text(field)).matches() ? Long.parseLong(text(field)) : ifMissing;
    }

    /** The replication offset that each online replica has confirmed, by its {@code ip:port}. */
    public Map<String, Long> replicaOffsets() {
        Map<String, Long> offsets = new HashMap<>();
        for (int i = 0; fields.containsKey("slave" + i); i++) {
            Matcher replica = ONLINE_REPLICA.matcher(text("slave" + i));
            if (replica.find()) {
                offsets.merge(replica.group(1) + ":" + replica.group(2), Long.parseLong(replica.group(3)), Math::min);
            }
        }
        return offsets;
    }
}
