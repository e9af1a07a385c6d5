package dev.retag.engine.redis.wire;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/** The commands that turn a connection into a change feed. */
public final class TrackingCommands {
    /** Subscribing gives a connection an output limit, and with RESP3 it still takes other commands. */
    public static final List<Command> SUBSCRIBE =
            List.of(Command.of("HELLO", 3), Command.of("SUBSCRIBE", "retag:feed"));

    private TrackingCommands() {}

    public static List<Command> setUp(List<byte[]> prefixes) {
        Command tracking = Command.of("CLIENT", "TRACKING", "ON", "BCAST");
        merge(prefixes).forEach(prefix -> tracking.add("PREFIX").add(prefix));
        return Stream.concat(SUBSCRIBE.stream(), Stream.of(tracking)).toList();
    }

    /** Drops each prefix that another covers, since the server rejects overlaps. */
    static List<byte[]> merge(List<byte[]> prefixes) {
        List<byte[]> merged = new ArrayList<>();
        for (byte[] prefix : prefixes.stream().sorted(Arrays::compareUnsigned).toList()) {
            byte[] last = merged.isEmpty() ? null : merged.get(merged.size() - 1);
            if (last == null
                    || last.length > prefix.length
                    || !Arrays.equals(last, 0, last.length, prefix, 0, last.length)) {
                merged.add(prefix);
            }
        }
        return merged;
    }
}
