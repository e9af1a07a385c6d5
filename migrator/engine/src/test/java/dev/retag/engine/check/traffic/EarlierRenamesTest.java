package dev.retag.engine.check.traffic;

import static org.assertj.core.api.Assertions.assertThat;

import dev.retag.client.names.Key;
import dev.retag.client.names.Mapping;
import dev.retag.client.names.SlotSet;
import dev.retag.engine.plan.Plans;
import dev.retag.redis.split.Relaxations;
import dev.retag.redis.traffic.TrafficCounter;
import dev.retag.redis.traffic.TrafficProfile;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class EarlierRenamesTest {
    @Test
    void whatAProxyCountedUnderTheApplicationsNamesIsReadUnderTheNamesOfToday() {
        TrafficCounter counter = new TrafficCounter();
        List<Key> keys =
                Stream.of("{t}:mail:1", "{t}:mail:2", "{t}:total").map(Key::of).toList();
        counter.operation(
                "MSET", keys, 1, "web", () -> new KeyGroup(KeyGroup.Kind.COMMAND, "MSET", keys, 1, "").operation());
        keys.forEach(key -> counter.command(key, 1));
        Mapping split = Plans.of("{t}:mail:<id> -> {mail}:<id>").mapping();

        TrafficProfile now = new EarlierRenames(
                        List.of(new EarlierRenames.Step(split, SlotSet.ALL, false, Relaxations.NONE)))
                .applyTo(counter.profile(1, 1));

        assertThat(now.commandsByTag()).isEqualTo(Map.of(Key.of("mail"), 2L, Key.of("t"), 1L));
        assertThat(now.operations())
                .singleElement()
                .satisfies(seen -> assertThat(seen.on(Key.of("mail")).keys())
                        .map(Key::toString)
                        .containsExactly("{mail}:1", "{mail}:2"));
    }

    @Test
    void anExampleStandsForTheOtherTagsOfItsRuleAndIndependenceIsInherited() {
        EarlierRenames earlier = new EarlierRenames(List.of(new EarlierRenames.Step(
                Plans.of("{t}:<who>:<rest*> -> {t:<who>}:<who>:<rest>").mapping(),
                SlotSet.ALL,
                false,
                Relaxations.of(List.of("{t}:<who>:log"), false))));
        List<Key> keys =
                Stream.of("{t:ann}:ann:cart", "{t:ann}:ann:log").map(Key::of).toList();
        var example = new KeyGroup(KeyGroup.Kind.COMMAND, "MSET", keys, 1, "").operation();

        assertThat(earlier.onSibling(example, Key.of("t:bob")).keys())
                .map(Key::toString)
                .containsExactly("{t:bob}:bob:cart", "{t:bob}:bob:log");
        assertThat(earlier.onSibling(example, Key.of("u:bob"))).isNull();
        assertThat(keys).map(earlier::isIndependent).containsExactly(false, true);
    }
}
