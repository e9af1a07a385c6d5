package dev.retag.redis.traffic;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.retag.client.names.Key;
import dev.retag.redis.split.KeyUse;
import dev.retag.redis.split.Tie;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class TrafficCounterTest {
    private static final long NOW = 1_700_000_000_000L;

    private final TrafficCounter counter = new TrafficCounter();

    @Test
    void callsThatDifferOnlyInTheirIdsAreOneKindAndEqualIdsAreAnother() {
        Random random = new Random(1);
        for (int n = 0; n < 500; n++) {
            String id = new UUID(random.nextLong(), random.nextLong()).toString();
            call("RENAME", "{t}:cart:" + id, "{t}:order:" + id);
            call("RENAME", "{t}:cart:" + n, "{t}:order:" + (n + 1));
            call("RENAME", "{t}:cart:" + n, "{t}:invoice" + (n + 1));
            call("RENAME", "{t}:cart:" + n, "{t}:receipt" + (n + 1));
        }

        assertThat(operations())
                .map(seen -> seen.callsByTag().get(Key.of("t")))
                .containsExactly(500L, 500L, 500L, 500L);
    }

    @Test
    void anMsetIsOneKindWhateverItsLengthAndItsExampleIsShort() {
        for (int length : List.of(1000, 10, 77)) {
            call(
                    "MSET",
                    IntStream.range(0, length).mapToObj(n -> "{t}:page:" + n).toArray(String[]::new));
        }

        assertThat(operations())
                .singleElement()
                .satisfies(seen -> assertThat(seen.example().keys()).hasSize(5));
    }

    @Test
    void wordsForIdsCannotCrowdOutARareOperation() {
        for (int n = 0; n < 10_000; n++) {
            String user = Integer.toString(n, 36).replaceAll("\\d", "z") + "x";
            call("MULTI SET", "{t}:user:" + user, "{t}:online");
        }
        call("MULTI SET", "{t}:report:1", "{t}:ledger");

        assertThat(operations())
                .hasSizeLessThan(60)
                .anyMatch(seen -> seen.example().keys().contains(Key.of("{t}:ledger")));
        assertThat(counter.profile(NOW, 1).incomplete()).isFalse();
    }

    @Test
    void endlessKindsAreBoundedAndSaidToBe() {
        for (int n = 0; n < 5_000; n++) {
            call("EVALSHA " + n, "{t}:a", "{t}:b");
        }

        assertThat(operations()).hasSize(2_000);
        assertThat(counter.profile(NOW, 1).incomplete()).isTrue();
    }

    @Test
    void anOperationOfManyTenantsStandsForThoseThatWereNotCounted() {
        call("RENAME", "{shop:1}:a", "{shop:1}:b");
        assertThat(operations().get(0).on(Key.of("shop:99"))).isNull();

        IntStream.range(2, 90).forEach(n -> call("RENAME", "{shop:" + n + "}:a", "{shop:" + n + "}:b"));

        SeenOperation seen = operations().get(0);
        assertThat(seen.on(Key.of("shop:99")).keys()).map(Key::toString).containsExactly("{shop:99}:a", "{shop:99}:b");
        assertThat(seen.on(Key.of("blog:99"))).isNull();
    }

    @Test
    void aBusyTagIsFoundAmongMoreTagsThanAreKeptThoughMostCommandsArePassedOver() {
        for (int n = 0; n < 1_000_000; n++) {
            int weight = counter.sometimes();
            if (weight > 0) {
                counter.command(Key.of(n % 2 == 0 ? "{hot}:" + n : "{user:" + n + "}"), weight);
            }
        }

        TrafficProfile profile = counter.profile(NOW, 1);
        assertThat(profile.commands()).isBetween(900_000L, 1_100_000L);
        assertThat(profile.commandsByTag().get(Key.of("hot"))).isBetween(440_000L, 560_000L);
        assertThat(profile.sample().stream()
                        .filter(key -> key.toString().startsWith("{hot}"))
                        .count())
                .isBetween(380L, 620L);
    }

    @Test
    void aProfileSurvivesItsStoredFormAndAddsUpInTheCounterThatAdoptsIt() {
        call("MSET", "{t}:\\xff\"a:1", "{t}:b:2", "{t}:b:3");
        counter.command(Key.parse("{\\x00}:a"), 3);
        TrafficProfile profile = counter.profile(NOW, 5);

        TrafficProfile read = TrafficProfile.fromJson(profile.toJson());
        counter.adopt(read);

        assertThat(read).isEqualTo(profile);
        assertThat(operations())
                .singleElement()
                .satisfies(seen -> assertThat(seen.callsByTag()).containsValue(2L));
        assertThat(counter.profile(NOW + TrafficProfile.KEPT_FOR_MS, 5).operations())
                .isEmpty();
    }

    @Test
    void versionOneOfTheStoredFormOpensAndALaterOneIsRefused() {
        String stored = """
                {"version":1,"at":5,"duration":4,"commands":3,"undercount":0,"incomplete":false,"tags":{"t":3},
                 "sample":["{t}:a"],"operations":[{"command":"RENAME","calls":"","first_line":"","hides_keys":false,
                 "more_tags":false,"at":5,"tags":{"t":2},"clients":["web"],"keys":[["{t}:a","source",true,0],["{t}:b","none",true,0]]}]}""";

        assertThat(TrafficProfile.fromJson(stored).operations().get(0).example().uses(Key::tag))
                .map(KeyUse::tie)
                .containsExactly(Tie.SOURCE, Tie.NONE);
        assertThatThrownBy(() -> TrafficProfile.fromJson(stored.replace("\"version\":1", "\"version\":2")))
                .hasMessageContaining("version 2");
    }

    @Test
    void aScriptsFirstLineShowsItsCodeAndNoLiteral() {
        assertThat(KeyedOperation.firstLineOf(
                        "-- pay\n\n redis.call('SET', KEYS[1], 'hunter2', 41111111) -- x\nreturn 1"))
                .isEqualTo("redis.call('SET', KEYS[1], ..., ...)");
    }

    private List<SeenOperation> operations() {
        return counter.profile(NOW, 1).operations();
    }

    private void call(String command, String... names) {
        List<Key> keys = Stream.of(names).map(Key::parse).toList();
        counter.operation(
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
}
