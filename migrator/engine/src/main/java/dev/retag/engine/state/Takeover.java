package dev.retag.engine.state;

import dev.retag.engine.redis.wire.Command;
import dev.retag.engine.redis.wire.Script;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Waits for a job's lock to be free. No clock but this process's own decides that a holder has lapsed. */
final class Takeover {
    private static final Logger LOG = LoggerFactory.getLogger(Takeover.class);
    private static final Script ACQUIRE = Script.load(Takeover.class, "change.lua", "acquire.lua");
    private static final Duration POLL = Duration.ofMillis(50);

    /** A renewal this soon may have been on its way when its runner ended, so it does not show a live one. */
    private static final Duration RENEWAL_IN_FLIGHT = Duration.ofMillis(700);

    private Takeover() {}

    /** Takes the lock, and returns the {@link System#nanoTime()} from which it is held. Throws {@link JobLock.Busy}. */
    static long take(JobStore store, String name, String id, Supplier<Runner.Description> self) {
        String beside = name.contains("/") ? name.substring(name.indexOf('/')) : "";
        Map<String, String> watched = new HashMap<>();
        long began = System.nanoTime();
        long watchedSince = began;
        while (true) {
            long asked = System.nanoTime();
            Map<String, String> standing = new HashMap<>();
            for (Runner runner : store.read().runners()) {
                if (!beside.isEmpty()
                        && runner.name().endsWith(beside)
                        && !runner.name().equals(name)) {
                    continue;
                }
                String field = Field.RUNNER.of(runner.name());
                String before = watched.put(field, runner.entry());
                if (!runner.entry().equals(before)) {
                    if (before != null && asked - began > RENEWAL_IN_FLIGHT.toNanos()) {
                        throw new JobLock.Busy(store.job(), runner);
                    }
                    watchedSince = System.nanoTime();
                    LOG.debug("Watching the lock of {}", runner.description().who());
                }
                standing.put(field, runner.entry());
            }
            if (standing.isEmpty() || asked - watchedSince >= JobLock.LENGTH.toNanos()) {
                Command acquire = ACQUIRE.on(
                        store.keys(), Field.RUNNER.of(name), id, Json.write(self.get()), Json.write(standing), beside);
                long sent = System.nanoTime();
                if (store.cluster().call(acquire).number() == 1) {
                    return sent;
                }
            }
            store.cluster().stop().sleep(POLL);
        }
    }
}
