package dev.retag.it.benchmark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.contentOf;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.retag.client.names.Key;
import dev.retag.it.lab.Db;
import dev.retag.it.lab.Lab;
import dev.retag.it.lab.Orders;
import dev.retag.it.lab.Tools;
import dev.retag.it.lab.Waits;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;

/** A cluster, its data, and whole processes timed against it. */
final class Bench implements AutoCloseable {
    /** How often each figure is measured. */
    static final int RUNS = Integer.getInteger("benchmark.runs", 3);

    private static final Path RESOURCES = Path.of("src/test/resources/benchmark");
    private static final int ORDERS_A_SCRIPT = 5_000;

    record Timed(double seconds, JsonNode report) {}

    private final Lab lab = Lab.open();

    Lab lab() {
        return lab;
    }

    /** Empties the cluster and fills the tag with this many small keys. */
    void seedSmall(int keys) {
        empty();
        String script = contentOf(RESOURCES.resolve("orders.lua").toFile());
        for (int first = 0; first < keys / 4; first += ORDERS_A_SCRIPT) {
            lab.db()
                    .home(Orders.TAG)
                    .call("EVAL", script, 1, Orders.TAG, first, Math.min(keys / 4, first + ORDERS_A_SCRIPT));
        }
        assertThat(keys()).isEqualTo(keys);
    }

    /** Empties the cluster and fills the tag with values that do not compress. */
    void seedLarge(int keys, int bytes) {
        empty();
        Random noise = new Random(1);
        for (int first = 0; first < keys; first += 1_000) {
            lab.db().bulk(IntStream.range(first, first + 1_000).mapToObj(order -> {
                byte[] value = new byte[bytes];
                noise.nextBytes(value);
                return Db.command("SET", Orders.oldName(order, "document"), value);
            }));
        }
    }

    void addStreams(int streams) {
        lab.db()
                .bulk(IntStream.range(0, streams)
                        .boxed()
                        .flatMap(order -> IntStream.range(0, 10)
                                .mapToObj(entry ->
                                        Db.command("XADD", Orders.oldName(order, "events"), "*", "entry", entry))));
        for (int order = 0; order < streams; order++) {
            Key name = Orders.oldName(order, "events");
            lab.db().home(name).call("XGROUP", "CREATE", name, "billing", 0);
            lab.db().home(name).call("XREADGROUP", "GROUP", "billing", "worker", "COUNT", 3, "STREAMS", name, ">");
        }
    }

    private void empty() {
        lab.db().primaries().forEach(node -> node.call("FLUSHALL", "ASYNC"));
        Waits.until("the memory to be freed", () -> lab.total("memory", "lazyfree_pending_objects") == 0);
    }

    long keys() {
        return lab.db().primaries().stream()
                .mapToLong(node -> (Long) node.call("DBSIZE"))
                .sum();
    }

    double script() throws IOException, InterruptedException {
        String port = Integer.toString(lab.db().home(Orders.TAG).port());
        return time(List.of(
                Tools.require("python3").toString(),
                RESOURCES.resolve("plain_copy.py").toString(),
                port));
    }

    /** Runs {@link BareJob} with the launcher's heap, collector and compiler for a machine of two cores. */
    double bareJob() throws IOException, InterruptedException {
        return time(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx256m",
                "-XX:+UseSerialGC",
                "-XX:TieredStopAtLevel=1",
                "-cp",
                System.getProperty("java.class.path"),
                BareJob.class.getName(),
                Integer.toString(lab.db().home(Orders.TAG).port())));
    }

    /** Runs {@code ./retag} as a user does, with the launcher's default heap of 256 MB. */
    Timed retag(String verb, String... flags) throws IOException, InterruptedException {
        List<String> command = new ArrayList<>(List.of("../retag", verb, "--url", lab.url(), "--json"));
        if (!verb.equals("analyze")) {
            command.add(lab.plan().toString());
        }
        command.addAll(List.of(flags));
        double seconds = time(command);
        return new Timed(
                seconds, new ObjectMapper().readTree(lab.dir().resolve("out").toFile()));
    }

    private double time(List<String> command) throws IOException, InterruptedException {
        Path errors = lab.dir().resolve("errors");
        long began = System.nanoTime();
        int exit = new ProcessBuilder(command)
                .redirectOutput(lab.dir().resolve("out").toFile())
                .redirectError(errors.toFile())
                .start()
                .waitFor();
        double seconds = (System.nanoTime() - began) / 1e9;
        assertThat(exit).as(Files.readString(errors)).isZero();
        return seconds;
    }

    @Override
    public void close() {
        lab.close();
    }
}
