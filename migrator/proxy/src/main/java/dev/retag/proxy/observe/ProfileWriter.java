package dev.retag.proxy.observe;

import dev.retag.proxy.io.Futures;
import dev.retag.proxy.resp.Reply;
import dev.retag.proxy.resp.Request;
import dev.retag.proxy.upstream.Backend;
import dev.retag.redis.traffic.TrafficCounter;
import dev.retag.redis.traffic.TrafficProfile;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Stores what a {@link TrafficRecorder} has counted, and takes over what proxies that have ended left. One thread. */
public final class ProfileWriter {
    private static final Logger LOG = LoggerFactory.getLogger(ProfileWriter.class);
    private static final String HASH = TrafficProfile.HASH.toString();
    private static final long TICK_MS = 500;
    private static final long ADOPT_EVERY_MS = 600_000;

    /** A new kind of operation is written at once, within this rate. */
    private static final int BYTES_A_MILLISECOND = 50;

    /** What the writer needs of the cluster and of its loop. */
    interface Store {
        CompletableFuture<Reply> ask(Request request);

        /** Does the work on another thread, and completes on this one. */
        CompletableFuture<String> encode(Supplier<String> work);
    }

    private final TrafficRecorder recorder;
    private final String proxyId;
    private final Store store;
    private String cleared = "";
    private long countingSince;
    private long writtenAt;
    private long adoptedAt;
    private int writtenKinds;
    private int writtenBytes;
    private boolean writing;
    private boolean ended;
    private boolean warned;

    ProfileWriter(TrafficRecorder recorder, String proxyId, Store store, long nowMs) {
        this.recorder = recorder;
        this.proxyId = proxyId;
        this.store = store;
        this.countingSince = nowMs;
    }

    /** Writes from the control loop from now on. */
    public static ProfileWriter start(TrafficRecorder recorder, String proxyId, Backend control) {
        Store store = new Store() {
            @Override
            public CompletableFuture<Reply> ask(Request request) {
                return control.askAsProxy(TrafficProfile.HASH.slot(), request);
            }

            @Override
            public CompletableFuture<String> encode(Supplier<String> work) {
                return control.loop().offLoop(work);
            }
        };
        ProfileWriter writer = new ProfileWriter(recorder, proxyId, store, System.currentTimeMillis());
        control.loop().every(TICK_MS, () -> writer.tick(System.currentTimeMillis()));
        return writer;
    }

    /** A young proxy writes often, so that its counts can be used at once. Later, once a minute is enough. */
    void tick(long nowMs) {
        recorder.sampler.startPeriod();
        long pause = recorder.counter().kinds() > writtenKinds ? 0 : (nowMs - countingSince) / 10;
        long due = Math.min(TrafficProfile.WRITTEN_EVERY_MS, Math.max(pause, writtenBytes / BYTES_A_MILLISECOND));
        if (writing || ended || nowMs - writtenAt < due) {
            return;
        }
        writing = true;
        writtenAt = nowMs;
        boolean adopting = nowMs - adoptedAt > ADOPT_EVERY_MS;
        Request read = adopting ? Request.of("HGETALL", HASH) : Request.of("HGET", HASH, TrafficProfile.CLEARED);
        CompletableFuture<Reply> written = Futures.unlessError(store.ask(read), stored -> {
            notice(adopting ? stored.fields().get(TrafficProfile.CLEARED) : stored, nowMs);
            List<String> spent = adopting ? adopt(stored.fields(), nowMs) : List.of();
            TrafficCounter counter = recorder.counter();
            long duration = nowMs - countingSince;
            writtenKinds = counter.kinds();
            return Futures.unlessError(write(() -> counter.profile(nowMs, duration)), ok -> delete(spent, ok));
        });
        Futures.then(written.exceptionally(failure -> Reply.error("ERR " + failure)), reply -> {
            writing = false;
            if (reply.isError() && !warned) {
                LOG.warn("Cannot store the traffic that retag analyze drafts from, in {}: {}", HASH, reply.text());
            }
            warned = reply.isError();
        });
    }

    private void notice(@Nullable Reply token, long nowMs) {
        if (token != null && !token.isNil() && !token.text().equals(cleared)) {
            // Before its first reading, a proxy has counted nothing that came before the clearing.
            if (adoptedAt != 0) {
                recorder.startAfresh();
                countingSince = nowMs;
            }
            cleared = token.text();
        }
    }

    /** Returns the fields that are of no more use once this proxy's own is written. */
    private List<String> adopt(Map<String, Reply> stored, long nowMs) {
        adoptedAt = nowMs;
        List<String> spent = new ArrayList<>();
        stored.forEach((field, value) -> {
            if (field.equals(TrafficProfile.CLEARED) || field.equals(field())) {
                return;
            }
            try {
                TrafficProfile other = TrafficProfile.fromJson(value.text());
                if (!TrafficProfile.isSince(field, cleared)) {
                    spent.add(field);
                } else if (!other.isCurrent(nowMs)) {
                    recorder.counter().adopt(other);
                    spent.add(field);
                }
            } catch (IllegalArgumentException e) {
                LOG.debug("The profile {} is left as it is: {}", field, e.getMessage());
            }
        });
        return spent;
    }

    private String field() {
        return TrafficProfile.fieldOf(proxyId, cleared);
    }

    private CompletableFuture<Reply> write(Supplier<TrafficProfile> profile) {
        return store.encode(() -> profile.get().toJson()).thenCompose(json -> {
            writtenBytes = json.length();
            return Futures.unlessError(
                    store.ask(Request.of("HSET", HASH, field(), json)),
                    ok -> store.ask(Request.of("PEXPIRE", HASH, Long.toString(TrafficProfile.KEPT_FOR_MS))));
        });
    }

    private CompletableFuture<Reply> delete(List<String> fields, Reply ifNone) {
        return fields.isEmpty()
                ? CompletableFuture.completedFuture(ifNone)
                : store.ask(Request.of(
                        Stream.concat(Stream.of("HDEL", HASH), fields.stream()).toList()));
    }

    /** Stores the operations a last time, for the next proxy to take over. */
    public CompletableFuture<Reply> end(long nowMs) {
        ended = true;
        return write(() -> recorder.counter().profile(nowMs, 0).ofEndedProxy());
    }
}
