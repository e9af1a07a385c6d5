package dev.retag.engine.redis.feed;

import dev.retag.engine.redis.cluster.Cluster;
import dev.retag.engine.redis.wire.Command;
import dev.retag.engine.redis.wire.ServerInfo;
import dev.retag.engine.redis.wire.ServerNode;
import dev.retag.engine.redis.wire.ServerReply;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * How often each node has run a command for anyone but retag, from INFO commandstats. No feed tells one command from
 * another, but an unchanged count proves that none of a kind has run. Thread-safe.
 *
 * <p>A call of retag's own that is left out here counts as someone else's, which costs a comparison. One that is noted
 * but was not made could hide another, so only successes are noted.
 *
 * <p>A server leaves out a command that has not run, so a missing line is 0 only in a list that is shown to be kept.
 * For that each reading follows an ASKING, which does nothing before an INFO and which clients send only while a slot
 * moves. Its count falls short of retag's own if the list is denied, empty or cached, and after CONFIG RESETSTAT or a
 * restart, even once every other count has grown back.
 */
public final class CallCounts {
    /** What is given for a number of calls that cannot be known. */
    public static final long UNKNOWN = Long.MAX_VALUE;

    private static final String PROBE = "ASKING";
    private static final String PREFIX = "cmdstat_";
    private static final Pattern CALLS = Pattern.compile("^calls=(\\d{1,18})");
    private static final Pattern FAILED = Pattern.compile("failed_calls=(\\d{1,18})");

    /** One node's successful calls at one instant, by command in upper case. A renamed command keeps its first name. */
    public record Snapshot(Map<String, Long> all, Map<String, Long> own) {
        static Snapshot of(ServerInfo info, Map<String, Long> own) {
            Map<String, Long> all = new HashMap<>();
            for (Map.Entry<String, String> field : info.fields().entrySet()) {
                if (field.getKey().startsWith(PREFIX)) {
                    Matcher calls = CALLS.matcher(field.getValue());
                    if (!calls.find()) {
                        return new Snapshot(Map.of(), own);
                    }
                    // Without this figure a failure counts as a success, which is the safe side.
                    Matcher failed = FAILED.matcher(field.getValue());
                    long failures = failed.find() ? Long.parseLong(failed.group(1)) : 0;
                    int bar = field.getKey().indexOf('|');
                    String command =
                            (bar < 0 ? field.getKey() : field.getKey().substring(0, bar)).substring(PREFIX.length());
                    all.merge(command.toUpperCase(Locale.ROOT), Long.parseLong(calls.group(1)) - failures, Long::sum);
                }
            }
            return new Snapshot(all, own);
        }

        /** The calls of these commands by others, or {@link #UNKNOWN} if the node hides or has reset its counts. */
        public long since(Snapshot earlier, Predicate<String> commands) {
            if (!followsOn(earlier)) {
                return UNKNOWN;
            }
            long sum = 0;
            for (String command : all.keySet()) {
                long calls = commands.test(command) ? foreign(command) - earlier.foreign(command) : 0;
                if (calls < 0) {
                    return UNKNOWN;
                }
                sum += calls;
            }
            return sum;
        }

        private boolean followsOn(Snapshot earlier) {
            return earlier.all.getOrDefault(PROBE, 0L) > 0
                    && all.getOrDefault(PROBE, 0L) > earlier.all.getOrDefault(PROBE, 0L)
                    && foreign(PROBE) >= earlier.foreign(PROBE)
                    && earlier.all.entrySet().stream()
                            .allMatch(count -> all.getOrDefault(count.getKey(), 0L) >= count.getValue());
        }

        private long foreign(String command) {
            return all.getOrDefault(command, 0L) - own.getOrDefault(command, 0L);
        }
    }

    private final Map<ServerNode, Map<String, Long>> own = new ConcurrentHashMap<>();
    private final ReadWriteLock writing = new ReentrantReadWriteLock();

    public Snapshot read(Cluster cluster, ServerNode node) {
        List<ServerReply> replies;
        Map<String, Long> ours;
        writing.writeLock().lock();
        try {
            replies = cluster.on(node).callAll(List.of(Command.of(PROBE), Command.of("INFO", "commandstats")));
            made(node, PROBE, replies.get(0).isError() ? 0 : 1);
            ours = Map.copyOf(own.getOrDefault(node, Map.of()));
        } finally {
            writing.writeLock().unlock();
        }
        boolean refused = replies.stream().anyMatch(ServerReply::isError);
        return Snapshot.of(ServerInfo.of(refused ? List.of() : replies.subList(1, 2)), ours);
    }

    /** Notes calls that retag has made with success. */
    public void made(ServerNode node, String command, long calls) {
        own.computeIfAbsent(node, unused -> new ConcurrentHashMap<>()).merge(command, calls, Long::sum);
    }

    /** Makes and notes calls while another thread may be reading, so that no reading falls between the two. */
    public <T> T making(Supplier<T> calls) {
        writing.readLock().lock();
        try {
            return calls.get();
        } finally {
            writing.readLock().unlock();
        }
    }
}
