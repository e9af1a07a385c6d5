package dev.retag.engine.check.traffic;

import static org.assertj.core.api.Assertions.assertThat;

import dev.retag.client.names.Key;
import dev.retag.client.names.Mapping;
import dev.retag.engine.plan.Plans;
import dev.retag.redis.traffic.TrafficCounter;
import dev.retag.redis.traffic.TrafficProfile;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ForgottenRenamesTest {
    @Test
    void whatAProxyCountedUnderTheApplicationsNamesIsReadUnderTheNamesOfToday() {
        TrafficCounter counter = new TrafficCounter();
        List<Key> keys =
                Stream.of("{t}:mail:1", "{t}:mail:2", "{t}:total").map(Key::of).toList();
        counter.operation(
                "MSET", keys, 1, "web", () -> new KeyGroup(KeyGroup.Kind.COMMAND, "MSET", keys, 1, "").operation());
        keys.forEach(key -> counter.command(key, 1));
        Mapping split = Plans.of("{t}:mail:<id> -> {mail}:<id>").mapping();

        TrafficProfile now =
                new ForgottenRenames(List.of(new ForgottenRenames.Step(split, false))).applyTo(counter.profile(1, 1));

        assertThat(now.commandsByTag()).isEqualTo(Map.of(Key.of("mail"), 2L, Key.of("t"), 1L));
        assertThat(now.operations())
                .singleElement()
                .satisfies(seen -> assertThat(seen.on(Key.of("mail")).keys())
                        .map(Key::toString)
                        .containsExactly("{mail}:1", "{mail}:2"));
    }
}
