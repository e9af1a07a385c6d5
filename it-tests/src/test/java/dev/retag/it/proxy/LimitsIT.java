package dev.retag.it.proxy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.retag.it.lab.Lab;
import dev.retag.it.lab.Orders;
import dev.retag.it.lab.Waits;
import dev.retag.proxy.Proxy;
import dev.retag.proxy.ProxyOptions;
import dev.retag.proxy.exec.ProxyLimits;
import dev.retag.proxy.observe.Counter;
import dev.retag.proxy.upstream.Credentials;
import dev.retag.proxy.upstream.Endpoint;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** A proxy with small limits refuses what passes them, and goes on serving everyone else. */
class LimitsIT {
    private static final String A = "{tenant:42}:order:1:a";
    private static final int FRAME = 1 << 20;

    @AutoClose
    final Lab lab = Lab.open();

    final BareGate gate = new BareGate(lab);
    private Proxy proxy;

    private void start(Duration maxWait) {
        proxy = lab.own(Proxy.start(new ProxyOptions(
                Orders.JOB,
                new Endpoint(List.of(lab.db().primaries().get(0).address()), 0, () -> Credentials.NONE, null, null),
                null,
                new InetSocketAddress("127.0.0.1", 0),
                null,
                null,
                2,
                true,
                false,
                false,
                new ProxyLimits(FRAME, 8L * FRAME, FRAME, 20, maxWait))));
    }

    private Wire connect() {
        return lab.own(new Wire(proxy.address().getPort()));
    }

    @Test
    void tooLargeACommandTransactionOrReplyGetsAnError() {
        start(Waits.PATIENCE);
        Wire wire = connect();
        String half = "x".repeat(FRAME / 2 + 1);
        assertThat(wire.last("APPEND " + A + " " + half, "GET " + A)).isEqualTo(half);
        assertThat(wire.last("APPEND " + A + " " + half, "GET " + A)).isEqualTo(half + half);
        gate.cutOver();
        wire.last("APPEND " + A + " " + half, "APPEND " + A + " " + half);
        assertThat(wire.last("MULTI", "GET " + A, "BLPOP " + A + ":list 0", "EXEC"))
                .contains("its reply has more than 1048576 bytes");
        assertThat(wire.last("MULTI", "SET a " + half, "SET a " + half))
                .contains("a transaction may have 1048576 bytes");
        assertThat(wire.last("EXEC")).startsWith("-EXECABORT");

        wire.write(Wire.frame(List.of("STRLEN", A)) + "*2\r\n$4\r\nECHO\r\n$2000000\r\n");
        assertThat(wire.next()).isEqualTo(Integer.toString(FRAME + 2));
        assertThat(wire.next()).contains("Protocol error", "1048576 bytes at most");
        wire.awaitClose();
    }

    @Test
    void aClientThatOnlyWritesIsDisconnectedAndOthersAreServed() {
        start(Waits.PATIENCE);
        Wire wire = connect();
        wire.call("SET", A, "x".repeat(FRAME / 2));
        Wire deaf = connect();
        String commands = Wire.frame(List.of("GET", A)).repeat(200)
                + Wire.frame(List.of("ECHO", "x".repeat(FRAME / 2))).repeat(100);
        assertThatThrownBy(() -> deaf.write(commands)).isInstanceOf(UncheckedIOException.class);
        Waits.until("the disconnection", () -> proxy.count(Counter.DISCONNECTS) == 1);
        assertThat(wire.call("STRLEN", A)).isEqualTo(Integer.toString(FRAME / 2));
    }

    @Test
    void aLongPipelineIsThrottledAndLosesNothing() {
        start(Waits.PATIENCE);
        Wire wire = connect();
        int commands = 100_000;
        CompletableFuture<Wire> writing = CompletableFuture.supplyAsync(
                () -> wire.write(Wire.frame(List.of("INCR", A)).repeat(commands)));
        assertThat(IntStream.rangeClosed(1, commands).filter(n -> wire.read().number() != n))
                .isEmpty();
        writing.join();
    }

    @Test
    void connectionsAndWaitsAreBounded() {
        start(Duration.ofSeconds(6));
        List<Wire> admitted = Stream.generate(this::connect).limit(20).toList();
        assertThat(admitted).allMatch(wire -> wire.call("PING").equals("PONG"));
        assertThat(connect().next()).isEqualTo("-ERR max number of clients reached");

        gate.hold();
        assertThat(admitted.get(0).call("SET", A, 1)).startsWith("-CLUSTERDOWN").contains("was not run", "still held");
        gate.cutOver();
        assertThat(admitted.get(0).call("GET", A)).isEqualTo("nil");
    }
}
