package dev.retag.engine.bigkey.shadow;

import dev.retag.client.names.Key;
import dev.retag.engine.bigkey.monitor.ShadowLost;
import dev.retag.engine.redis.cluster.Cluster;
import dev.retag.engine.redis.feed.CallCounts;
import dev.retag.engine.redis.wire.Command;
import dev.retag.engine.redis.wire.Commands;
import dev.retag.engine.redis.wire.Script;
import dev.retag.engine.redis.wire.ServerNode;
import dev.retag.engine.state.JobLock;
import dev.retag.engine.value.format.Fingerprint;
import dev.retag.engine.value.types.Chunks;
import dev.retag.engine.value.types.Destination;
import dev.retag.engine.value.types.Source;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongSupplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** The temporary key that holds a shadow. Writes are gathered into short scripts, and sent before the next read. */
public final class ShadowKey {
    private static final Script WRITE = JobLock.fencedScript(ShadowKey.class, "write.lua");

    /**
     * A script is to take about half a millisecond. Its server may be the source, where MONITOR prints it twice at about
     * 35 ns a byte, and a word can cost a search of a large sorted set.
     */
    private static final int SCRIPT_BYTES = 4 << 10;

    private static final int SCRIPT_WORDS = 200;

    private final Commands db;
    private final Commands writes;
    private final Key key;
    private final Command.Fence fence;
    private final LongSupplier clock;
    private final Source source;
    private final CallCounts counts;
    private final ServerNode node;
    private final Map<String, Long> verbs = new HashMap<>();
    private @Nullable Command script;
    private int words;
    private boolean exists;

    /**
     * @param guarded wraps the key's node for commands that take memory
     * @param key which must not exist yet
     */
    public ShadowKey(
            Cluster cluster, UnaryOperator<Commands> guarded, Key key, Command.Fence fence, CallCounts counts) {
        this.node = cluster.topology().owner(key.slot());
        this.counts = counts;
        this.db = cluster.on(node);
        this.writes = guarded.apply(db);
        this.key = key;
        this.fence = fence;
        this.clock = () -> cluster.timeAt(key.slot());
        this.source = new Source(
                commands -> {
                    flush();
                    return db.callAll(commands);
                },
                key);
    }

    Key key() {
        return key;
    }

    Source source() {
        return source;
    }

    long now() {
        return clock.getAsLong();
    }

    Destination destination() {
        return new Destination(db, key, this::append, SCRIPT_WORDS, SCRIPT_BYTES);
    }

    /** As {@link Destination#write}. */
    void write(Object... words) {
        destination().write(words);
    }

    private void append(Command command) {
        if (command.wordCount() > Destination.MAX_SCRIPT_WORDS) {
            throw ShadowLost.forGood("one of its entries has more fields than a script can add");
        }
        if (script == null) {
            script = WRITE.on(List.of(key), fence, exists ? 1 : 0);
        }
        verbs.merge(command.toString(), 1L, Long::sum);
        script.add(command.wordCount()).addAll(command);
        words += command.wordCount();
        if (script.size() >= SCRIPT_BYTES || words >= SCRIPT_WORDS) {
            flush();
        }
    }

    void flush() {
        if (script == null) {
            return;
        }
        Command sent = script;
        script = null;
        words = 0;
        long reply = counts.making(() -> {
            long answer = writes.call(sent).number();
            if (answer >= 0) {
                verbs.forEach((verb, calls) -> counts.made(node, verb, calls));
            }
            return answer;
        });
        verbs.clear();
        if (reply < 0) {
            throw ShadowLost.because("its temporary copy was evicted");
        }
        exists = reply > 0;
    }

    @Nullable
    Fingerprint readWhole() {
        flush();
        return Chunks.read(db, key, now(), element -> {});
    }
}
