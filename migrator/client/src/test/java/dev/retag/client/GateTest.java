package dev.retag.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.retag.client.names.Key;
import dev.retag.client.names.Mapping;
import dev.retag.client.names.Rule;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.junit.jupiter.api.Test;

/** The gates that need no server. */
class GateTest {
    private final Gate gate = Gate.switched(
            Mapping.of(List.of(), List.of(new Rule("order:<id>", "{order:<id>}"), new Rule("raw:<id>", "\\xff<id>"))));

    @Test
    void withNoGateEveryNameStays() {
        try (Gate none = Gate.none()) {
            assertThat(none.<String>call("order:1", name -> name)).isEqualTo("order:1");
        }
    }

    @Test
    void aSwitchedGateRenamesWhatTheRulesMove() {
        try (Route route = gate.enter("order:é", "cart:1")) {
            assertThat(route.names()).containsExactly("{order:é}", "cart:1");
            assertThat(route.pick(0, "source", "target")).isEqualTo("source");
        }
    }

    @Test
    void aNameThatIsNotTextIsNeverHandedOutAsAString() {
        try (Route route = gate.enter("raw:1")) {
            assertThatIllegalStateException().isThrownBy(route::name).withMessageContaining("byte[]");
            assertThat(route.bytes(0)).isEqualTo(Key.parse("\\xff1").bytes());
        }
    }

    @Test
    void theCallerMayReuseItsBuffer() {
        byte[] buffer = Key.of("order:1").bytes();
        try (Route route = gate.enter(buffer)) {
            buffer[6] = '2';

            assertThat(route.name()).isEqualTo("{order:1}");
        }
    }

    @Test
    void aClosedRouteGivesNoName() {
        Route route = gate.enter("order:1");
        route.close();
        route.close();

        assertThatIllegalStateException().isThrownBy(route::name).withMessageContaining("closed");
    }

    @Test
    void anAsynchronousOperationThatThrowsFailsItsStage() {
        CompletionStage<String> stage = gate.callAsync("order:1", name -> {
            throw new ArithmeticException(name);
        });

        assertThat(stage).isCompletedExceptionally();
    }

    @Test
    void aClosedGateAdmitsNothing() {
        gate.close();
        CompletableFuture<String> late = gate.<String>callAsync("order:1", CompletableFuture::completedFuture)
                .toCompletableFuture();

        assertThatExceptionOfType(GateException.class).isThrownBy(() -> gate.enter("order:1"));
        assertThat(late.handle((name, failure) -> failure).join()).isInstanceOf(GateException.class);
    }
}
