package dev.retag.it.benchmark;

import static org.assertj.core.api.Assertions.assertThat;

import dev.retag.it.lab.Lab;
import dev.retag.it.lab.LabNode;
import dev.retag.it.lab.Waits;
import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** A process that listens on loopback. */
record BenchServer(Process process, int port) {
    interface Load {
        void run() throws Exception;
    }

    /** The whole process's, for each command of the load. */
    double cpuMicros(int commands, Load load) throws Exception {
        Duration before = process.info().totalCpuDuration().orElseThrow();
        load.run();
        return process.info().totalCpuDuration().orElseThrow().minus(before).toNanos() / 1e3 / commands;
    }

    static double cpuSeconds(LabNode node) {
        return Double.parseDouble(node.info("cpu", "used_cpu_sys"))
                + Double.parseDouble(node.info("cpu", "used_cpu_user"));
    }

    /** A proxy behind which every order's keys are renamed. */
    static BenchServer switched(Bench bench, String... flags) throws Exception {
        if (bench.keys() == 0) {
            bench.lab().seed(1);
            bench.retag("migrate", "--writers-stopped", "--full-speed");
        }
        return proxy(bench.lab(), flags);
    }

    /** {@code ./retag proxy} with one thread and a heap of 256 MB. */
    static BenchServer proxy(Lab lab, String... flags) throws IOException {
        int port = freePort();
        List<String> command = new ArrayList<>(
                List.of("../retag", "proxy", "--url", lab.url(), "--listen", "" + port, "--threads", "1"));
        command.addAll(List.of(flags));
        ProcessBuilder builder = new ProcessBuilder(command);
        builder.environment().put("RETAG_JAVA_OPTS", "-Xmx256m");
        return start(lab, builder, port);
    }

    static BenchServer start(Lab lab, ProcessBuilder builder, int port) throws IOException {
        File log = lab.dir().resolve(port + ".log").toFile();
        Process process = builder.redirectErrorStream(true).redirectOutput(log).start();
        lab.own(process::destroyForcibly);
        Waits.until(builder.command() + " to listen", () -> {
            assertThat(process.isAlive()).as(Files.readString(log.toPath())).isTrue();
            try (Socket probe = new Socket("127.0.0.1", port)) {
                return probe.isConnected();
            } catch (IOException refused) {
                return false;
            }
        });
        return new BenchServer(process, port);
    }

    static int freePort() throws IOException {
        try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            return socket.getLocalPort();
        }
    }
}
