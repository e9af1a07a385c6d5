package dev.retag.proxy.observe;

import static org.assertj.core.api.Assertions.assertThat;

import dev.retag.client.names.Key;
import dev.retag.proxy.resp.Reply;
import dev.retag.proxy.resp.Request;
import dev.retag.redis.split.KeyUse;
import dev.retag.redis.split.Tie;
import dev.retag.redis.traffic.KeyedOperation;
import dev.retag.redis.traffic.TrafficProfile;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ProfileWriterTest {
    private static final long START = 1_700_000_000_000L;

    private final Map<String, String> hash = new TreeMap<>();
    private final TrafficRecorder recorder = new TrafficRecorder();
    private final ProfileWriter writer = writer(recorder, "one");
    private int writes;

    @Test
    void aNewKindIsWrittenAtOnceAndMereCountsOnceAMinute() {
        long later = START + 3_600_000;
        writer.tick(later);
        writer.tick(later + 30_000);
        assertThat(writes).isOne();

        call(recorder, "MSET");
        writer.tick(later + 30_500);
        assertThat(stored("one@")).containsExactly("MSET");

        writer.tick(later + 90_500);
        assertThat(writes).isEqualTo(3);
    }

    @Test
    void whatAProxyLeftIsTakenOverAndARunningOnesIsNot() {
        call(recorder, "MSET");
        writer.end(START).join();
        TrafficRecorder running = new TrafficRecorder();
        call(running, "SUNION");
        ProfileWriter beside = writer(running, "two");
        beside.tick(START + 1);

        writer(new TrafficRecorder(), "three").tick(START + 2);

        assertThat(hash).containsOnlyKeys("two@", "three@");
        assertThat(stored("two@")).containsExactlyInAnyOrder("MSET", "SUNION");
        assertThat(stored("three@")).isEmpty();
    }

    @Test
    void aClearingMakesItStartAfreshAndALostHashDoesNot() {
        call(recorder, "MSET");
        writer.tick(START + 1);
        hash.clear();
        writer.tick(START + 60_001);
        assertThat(stored("one@")).containsExactly("MSET");

        hash.put(TrafficProfile.CLEARED, "77");
        writer.tick(START + 120_001);

        assertThat(stored("one@77")).isEmpty();
        assertThat(TrafficProfile.isSince("one@", "77")).isFalse();
    }

    private List<String> stored(String field) {
        return TrafficProfile.fromJson(hash.get(field)).operations().stream()
                .map(seen -> seen.example().command())
                .toList();
    }

    private static void call(TrafficRecorder recorder, String command) {
        List<Key> keys = List.of(Key.of("{t}:a"), Key.of("{t}:b"));
        recorder.counter()
                .operation(
                        command,
                        keys,
                        1,
                        "web",
                        () -> KeyedOperation.of(
                                command,
                                keys.stream()
                                        .map(key -> new KeyUse(key, Tie.NONE, true))
                                        .toList()));
    }

    private ProfileWriter writer(TrafficRecorder of, String id) {
        ProfileWriter.Store store = new ProfileWriter.Store() {
            @Override
            public CompletableFuture<Reply> ask(Request request) {
                return CompletableFuture.completedFuture(run(request.words()));
            }

            @Override
            public CompletableFuture<String> encode(Supplier<String> work) {
                return CompletableFuture.completedFuture(work.get());
            }
        };
        return new ProfileWriter(of, id, store, START);
    }

    private Reply run(List<String> words) {
        switch (words.get(0)) {
            case "HGETALL" -> {
                return Reply.strings(hash.entrySet().stream()
                        .flatMap(field -> Stream.of(field.getKey(), field.getValue()))
                        .toList());
            }
            case "HGET" -> {
                return hash.containsKey(words.get(2)) ? Reply.bulk(hash.get(words.get(2))) : Reply.nil(2);
            }
            case "HSET" -> {
                writes++;
                hash.put(words.get(2), words.get(3));
            }
            case "HDEL" -> words.stream().skip(2).forEach(hash::remove);
            default -> {}
        }
        return Reply.OK;
    }
}
