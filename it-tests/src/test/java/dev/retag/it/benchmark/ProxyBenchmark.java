package dev.retag.it.benchmark;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import dev.retag.it.lab.Lab;
import dev.retag.it.lab.Orders;
import dev.retag.it.lab.Tools;
import dev.retag.it.lab.Waits;
import java.io.IOException;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** The proxy beside nutcracker, with every key renamed. nutcracker has three plain servers, as it knows no cluster. */
class ProxyBenchmark {
    private static final int SCALE = Integer.getInteger("benchmark.commands", 300_000);
    private static final String KEY = "{tenant:42}:order:__rand_int__:note";

    /** A proxy runs for weeks, and on two busy cores its compiler needs some millions of commands. */
    private static final int WARM_UP_RUNS = 3;

    private static final int LONE = SCALE / 10;

    @AutoClose
    final Bench bench = new Bench();

    private final Lab lab = bench.lab();

    @Test
    void proxyCpu() throws Exception {
        BenchServer nutcracker = nutcracker();
        BenchServer ordered = BenchServer.switched(bench);
        BenchServer unordered = BenchServer.switched(bench, "--unordered");
        for (int depth : List.of(1, 16)) {
            Map<BenchServer, Figures> costs = new LinkedHashMap<>();
            for (int run = -WARM_UP_RUNS; run < Bench.RUNS; run++) {
                for (BenchServer server :
                        depth == 1 ? List.of(nutcracker, ordered) : List.of(nutcracker, ordered, unordered)) {
                    int commands = depth == 1 ? SCALE : 5 * SCALE;
                    double micros = server.cpuMicros(commands, () -> fiftyClients(server, depth, commands));
                    if (run >= 0) {
                        costs.computeIfAbsent(server, any -> new Figures()).add(micros);
                    }
                }
            }
            double ratio = costs.get(ordered).median() / costs.get(nutcracker).median();
            Figures.report(
                    "The proxy's CPU microseconds a SET, 50 clients, depth " + depth,
                    "under nutcracker's",
                    ratio < 1,
                    costs.get(ordered) + " against " + costs.get(nutcracker)
                            + (depth == 1 ? "" : "; with --unordered " + costs.get(unordered)));
        }
        Figures added = new Figures();
        Figures peer = new Figures();
        Figures floor = new Figures();
        int node = lab.db().home(Orders.TAG).port();
        int relay = lab.own(new Relay(node)).port();
        Figures loneCpu = new Figures();
        Figures peerCpu = new Figures();
        medianMicros(relay);
        for (int run = 0; run < Bench.RUNS; run++) {
            double direct = medianMicros(node);
            loneCpu.add(ordered.cpuMicros(LONE, () -> added.add(medianMicros(ordered.port()) - direct)));
            peerCpu.add(nutcracker.cpuMicros(LONE, () -> peer.add(medianMicros(nutcracker.port()) - direct)));
            floor.add(medianMicros(relay) - direct);
        }
        Figures.report(
                "Microseconds added to one client's median",
                "about nutcracker's",
                added.median() <= 1.2 * peer.median(),
                added + " against nutcracker's " + peer + " and a bare relay's " + floor
                        + "; CPU microseconds a command meanwhile: " + loneCpu + " against " + peerCpu);
    }

    /** Each cutover is a fresh process, and is rolled back. Every write's whole latency counts, not only the hold. */
    @Test
    void proxyCutovers() throws Exception {
        bench.seedSmall(20_000);
        bench.retag("run", "--full-speed", "--traffic", "off");
        Figures waits = new Figures();

        try (Application application = new Application(BenchServer.proxy(lab).port(), 10_000, false)) {
            Waits.pause(10_000);
            for (int run = 0; run < Integer.getInteger("benchmark.cutovers", 10); run++) {
                application.takeLatencies();
                assertThat(bench.retag("cutover", "--full-speed")
                                .report()
                                .get("clients")
                                .asInt())
                        .isEqualTo(1);
                waits.add(application.takeLatencies().getMaxValue() / 1e3);
                bench.retag("rollback", "--full-speed");
            }
            Figures.report(
                    "The slowest write in a cutover behind the proxy, in ms, at "
                            + Math.round(application.writesPerSecond()) + " writes a second",
                    "under 50",
                    waits.most() < 50,
                    waits.toString());
        }
    }

    @Test
    void proxyConnections() throws Exception {
        BenchServer proxy = BenchServer.switched(bench);
        List<Socket> sockets = new ArrayList<>();
        for (int i = 0; i < 10_000; i++) {
            sockets.add(lab.own(new Socket("127.0.0.1", proxy.port())));
        }
        for (int round = 1; round <= 9; round++) {
            for (int i = 0; i < sockets.size(); i++) {
                sockets.get(i)
                        .getOutputStream()
                        .write(("INCR " + Orders.oldName(i, "count") + "\r\n").getBytes(US_ASCII));
            }
            for (Socket socket : sockets) {
                assertThat(socket.getInputStream().readNBytes(4))
                        .asString(US_ASCII)
                        .isEqualTo(":" + round + "\r\n");
            }
        }
        String resident = Files.readAllLines(Path.of("/proc/" + proxy.process().pid() + "/status")).stream()
                .filter(line -> line.startsWith("VmHWM"))
                .findFirst()
                .orElseThrow();
        Figures.report(
                "10,000 connections that all send at once",
                "served in a 256 MB heap",
                true,
                "served; the process peaked at " + resident.replaceAll("VmHWM:\\s+", ""));
    }

    private void fiftyClients(BenchServer server, int depth, int commands) throws Exception {
        Process load = new ProcessBuilder(
                        Tools.require("redis-benchmark").toString(),
                        "-q",
                        "-p",
                        "" + server.port(),
                        "-c",
                        "50",
                        "-P",
                        "" + depth,
                        "-n",
                        "" + commands,
                        "-r",
                        "100000",
                        "SET",
                        KEY,
                        "x".repeat(64))
                .redirectErrorStream(true)
                .redirectOutput(lab.dir().resolve("load.log").toFile())
                .start();
        assertThat(load.waitFor())
                .as(Files.readString(lab.dir().resolve("load.log"), ISO_8859_1))
                .isZero();
    }

    private static double medianMicros(int port) throws IOException {
        byte[] command = "*3\r\n$3\r\nSET\r\n$24\r\n{tenant:42}:order:1:note\r\n$1\r\nx\r\n".getBytes(US_ASCII);
        Figures times = new Figures();
        try (Socket socket = new Socket("127.0.0.1", port)) {
            socket.setTcpNoDelay(true);
            for (int i = 0; i < LONE; i++) {
                long began = System.nanoTime();
                socket.getOutputStream().write(command);
                byte[] reply = socket.getInputStream().readNBytes(5);
                times.add((System.nanoTime() - began) / 1e3);
                assertThat(reply[0]).isEqualTo((byte) '+');
            }
        }
        return times.median();
    }

    private BenchServer nutcracker() throws IOException {
        int port = BenchServer.freePort();
        StringBuilder config =
                new StringBuilder("pool:\n  listen: 127.0.0.1:" + port + "\n  redis: true\n  servers:\n");
        for (int i = 0; i < 3; i++) {
            int node = BenchServer.freePort();
            BenchServer.start(
                    lab,
                    new ProcessBuilder(
                            Tools.require("redis-server").toString(),
                            "--port",
                            "" + node,
                            "--bind",
                            "127.0.0.1",
                            "--save",
                            ""),
                    node);
            config.append("   - 127.0.0.1:").append(node).append(":1\n");
        }
        Path file = Files.writeString(lab.dir().resolve("nutcracker.yml"), config);
        return BenchServer.start(
                lab,
                new ProcessBuilder(
                        Tools.require("nutcracker").toString(),
                        "-c",
                        file.toString(),
                        "-a",
                        "127.0.0.1",
                        "-s",
                        "" + BenchServer.freePort()),
                port);
    }
}
