package dev.retag.it.proxy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.retag.it.lab.Lab;
import dev.retag.it.lab.Waits;
import io.netty.channel.epoll.Epoll;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** {@code --takeover} replaces a proxy on its port. */
class TakeoverIT {
    @AutoClose
    final Lab lab = Lab.open();

    @BeforeEach
    void needsEpoll() {
        assumeTrue(Epoll.isAvailable());
        lab.retag("init");
    }

    @Test
    void everyConnectionIsAnsweredAndTheMetricsKeepTheirPort() throws IOException {
        Served serving = Served.start(lab, "--takeover", "--metrics-listen", 0);
        int port = serving.port();
        int metricsPort = MonitoringIT.metricsAt(serving).getPort();
        AtomicBoolean done = new AtomicBoolean();
        CompletableFuture<Integer> answered = CompletableFuture.supplyAsync(() -> {
            int count = 0;
            while (!done.get()) {
                try (Wire once = new Wire(port)) {
                    assertThat(once.call("INCR", "count")).isEqualTo(Integer.toString(++count));
                }
                Waits.pause(2);
            }
            return count;
        });
        try {
            for (int i = 0; i < 2; i++) {
                Served earlier = serving;
                serving = Served.of(
                        lab, lab.start("proxy", "--listen", port, "--takeover", "--metrics-listen", metricsPort));
                earlier.command().await().expectExit(0);
            }
        } finally {
            done.set(true);
        }

        assertThat(answered.join()).isPositive();
        assertThat(MonitoringIT.metricsAt(serving).getPort()).isEqualTo(metricsPort);
        assertThat(MonitoringIT.scrape(serving)).contains("retag_proxy_ready");
    }

    @Test
    void aPortIsNeverSharedAndOnlyAProxyGivesItUp() throws IOException {
        Served serving = Served.start(lab);
        assertThat(lab.attempt("proxy", "--listen", serving.port())
                        .expectExit(3)
                        .said())
                .contains("in use", "or --takeover");
        assertThat(serving.connect().call("PING")).isEqualTo("PONG");

        try (ServerSocket other = new ServerSocket(0, 1, InetAddress.getByName("127.0.0.1"))) {
            assertThat(lab.attempt("proxy", "--listen", other.getLocalPort(), "--takeover")
                            .expectExit(3)
                            .said())
                    .contains("--takeover needs a proxy");
        }
    }
}
