package dev.retag.it.client;

import static org.assertj.core.api.Assertions.assertThat;

import dev.retag.client.Gate;
import dev.retag.client.connector.JedisConnector;
import dev.retag.client.names.Key;
import dev.retag.it.lab.Lab;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Threads;
import org.openjdk.jmh.annotations.Warmup;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.CommandLineOptionException;
import org.openjdk.jmh.runner.options.CommandLineOptions;
import org.openjdk.jmh.runner.options.Options;
import org.openjdk.jmh.runner.options.OptionsBuilder;

/**
 * What one operation costs outside a hold: entering, resolving the name and ending, on a gate that checks in. Run it
 * with {@code ./mvnw test -Dtest=GateBenchmark}, and pass JMH options in {@code -Djmh="..."}.
 */
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@Warmup(iterations = 3, time = 1)
@Measurement(iterations = 5, time = 1)
@Fork(1)
@State(Scope.Benchmark)
public class GateBenchmark {
    @Param({"false", "true"})
    public boolean switched;

    private Lab lab;
    private Gate gate;

    /** A thread's way through 1,024 different names. */
    @State(Scope.Thread)
    public static class Names {
        private final String[] texts = IntStream.range(0, 1024)
                .mapToObj(order -> "{tenant:42}:order:" + order * 7919 + ":items")
                .toArray(String[]::new);
        private final byte[][] bytes =
                IntStream.range(0, 1024).mapToObj(i -> Key.of(texts[i]).bytes()).toArray(byte[][]::new);
        private int position;

        int next() {
            return position++ & 1023;
        }
    }

    @Test
    void everyBenchmarkRuns() throws CommandLineOptionException, RunnerException {
        Options options = new OptionsBuilder()
                .parent(new CommandLineOptions((System.getProperty("jmh", "") + " GateBenchmark")
                        .strip()
                        .split(" +")))
                .jvmArgs("-Xmx512m")
                .shouldFailOnError(true)
                .build();

        assertThat(new Runner(options).run()).isNotEmpty();
    }

    @Setup
    public void join() {
        lab = Lab.open();
        Operator operator = new Operator(lab);
        if (switched) {
            operator.commitAndRelease();
        }
        gate = Applications.join(lab, JedisConnector.of(Applications.jedis(lab)));
    }

    @TearDown
    public void leave() {
        lab.close();
    }

    @Benchmark
    public String text(Names names) {
        return gate.call(names.texts[names.next()], name -> name);
    }

    @Benchmark
    public byte[] binary(Names names) {
        return gate.call(names.bytes[names.next()], name -> name);
    }

    @Benchmark
    public CompletionStage<String> asynchronous(Names names) {
        return gate.callAsync(names.texts[names.next()], CompletableFuture::completedFuture);
    }

    /** As fast as {@link #text} if threads share no lock. */
    @Benchmark
    @Threads(2)
    public String textOnTwoThreads(Names names) {
        return text(names);
    }
}
