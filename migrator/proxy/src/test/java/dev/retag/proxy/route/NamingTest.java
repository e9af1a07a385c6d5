package dev.retag.proxy.route;

import static dev.retag.proxy.fake.Orders.A;
import static dev.retag.proxy.fake.Orders.B;
import static dev.retag.proxy.fake.Orders.NEW_A;
import static dev.retag.proxy.fake.Orders.NEW_B;
import static org.assertj.core.api.Assertions.assertThat;

import dev.retag.client.names.Key;
import dev.retag.client.names.Rule;
import dev.retag.client.names.SlotSet;
import dev.retag.proxy.fake.Orders;
import dev.retag.redis.split.Relaxations;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class NamingTest {

    private static final String NEWEST_A = "{b:x}:u";

    private static Naming chain(SlotSet second) {
        return new Naming(List.of(
                Orders.job("first", Orders.RULE, SlotSet.ALL, Relaxations.NONE),
                Orders.job("second", new Rule("{b}:t:<part>", "{b:<part>}:u"), second, Relaxations.NONE)));
    }

    @Test
    void aNameGoesThroughEachJobThatIsSwitched() {
        Location pending = chain(SlotSet.NONE).locate(Key.of(A));
        assertThat(List.of(pending.live(), pending.eventual())).containsExactly(Key.of(NEW_A), Key.of(NEWEST_A));
        assertThat(pending.job().job()).isEqualTo("second");
        assertThat(Stream.of(A, NEW_A, NEWEST_A)
                        .map(name -> chain(SlotSet.ALL).locate(Key.of(name)).live()))
                .containsOnly(Key.of(NEWEST_A));
        assertThat(chain(SlotSet.ALL).locate(Key.of(B)).live()).isEqualTo(Key.of(NEW_B));
    }

    @Test
    void onlyTheLiveCopyIsVisibleAndUnderItsFirstName() {
        assertThat(Stream.of(A, NEW_A, NEWEST_A, "retag:own", "other")
                        .map(name -> chain(SlotSet.NONE).visible(name, false)))
                .containsExactly(null, A, null, null, "other");
        assertThat(Stream.of(A, NEW_A, NEWEST_A).map(name -> chain(SlotSet.ALL).visible(name, false)))
                .containsExactly(null, null, A);
    }

    @Test
    void aWaveSwitchesOnlyTheSlotsOfItsNewNames() {
        Naming wave = Orders.naming(SlotSet.of(Key.of(NEW_A).slot()), Relaxations.NONE);
        assertThat(Stream.of(A, B).map(name -> wave.locate(Key.of(name)).live()))
                .containsExactly(Key.of(NEW_A), Key.of(B));
    }
}
