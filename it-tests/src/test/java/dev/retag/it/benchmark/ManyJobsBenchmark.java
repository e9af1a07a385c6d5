package dev.retag.it.benchmark;

import dev.retag.client.names.Mapping;
import dev.retag.client.names.Rule;
import dev.retag.it.lab.ForgottenJobs;
import dev.retag.it.lab.Lab;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.Pipeline;
import redis.clients.jedis.Protocol;

/** A cluster with one tenant that was split twice, beside one with fifty such tenants. They take the same load in turn. */
class ManyJobsBenchmark {
    private static final String SCRIPT = "return redis.call('INCR', ARGV[1] .. 'built')";
    private static final String ORDER = "{tenant:42}:order:7:";
    private static final int IN_FLIGHT = 100;

    private interface Operation {
        void send(Pipeline pipeline, String sha);
    }

    private record Site(Lab lab, BenchServer proxy) {
        static Site of(Lab lab, IntStream tenants) throws Exception {
            ForgottenJobs.enter(
                    lab,
                    tenants.mapToObj(tenant -> "{tenant:" + tenant)
                            .flatMap(tag -> List.of(
                                    new Rule(tag + "}:order:<id>:<rest*>", tag + ":half:<id%2>}:order:<id>:<rest>"),
                                    new Rule(tag + ":half:<h>}:order:<id>:<rest*>", tag + ":order:<id>}:<h>:<rest>"))
                                    .stream())
                            .map(rule -> Mapping.of(List.of(), List.of(rule)))
                            .toList());
            return new Site(lab, BenchServer.proxy(lab));
        }

        /** The CPU microseconds of the proxy and all nodes, for each operation. */
        double micros(int count, Operation operation) throws Exception {
            try (Jedis redis = new Jedis("127.0.0.1", proxy.port())) {
                String sha = redis.scriptLoad(SCRIPT);
                double before = nodeSeconds();
                double inProxy = proxy.cpuMicros(count, () -> {
                    for (int sent = 0; sent < count; sent += IN_FLIGHT) {
                        try (Pipeline pipeline = redis.pipelined()) {
                            IntStream.range(0, IN_FLIGHT).forEach(n -> operation.send(pipeline, sha));
                        }
                    }
                });
                return inProxy + 1e6 * (nodeSeconds() - before) / count;
            }
        }

        private double nodeSeconds() {
            return lab.db().primaries().stream()
                    .mapToDouble(BenchServer::cpuSeconds)
                    .sum();
        }
    }

    @AutoClose
    final Lab one = Lab.open();

    @AutoClose
    final Lab many = Lab.open();

    @Test
    void proxyManyJobs() throws Exception {
        List<Site> sites = List.of(Site.of(one, IntStream.of(42)), Site.of(many, IntStream.rangeClosed(1, 50)));
        Operation script = (pipeline, sha) -> pipeline.evalsha(sha, 1, ORDER + "head", ORDER);
        compare("GET", sites, 400_000, (pipeline, sha) -> pipeline.get(ORDER + "note"));
        compare("script that builds a name", sites, 40_000, script);
        compare("script inside MULTI", sites, 8_000, (pipeline, sha) -> {
            pipeline.sendCommand(Protocol.Command.MULTI, new String[0]);
            script.send(pipeline, sha);
            pipeline.sendCommand(Protocol.Command.EXEC, new String[0]);
        });
    }

    /** The first two rounds warm up. */
    private static void compare(String name, List<Site> sites, int count, Operation operation) throws Exception {
        Map<Site, Figures> costs = new LinkedHashMap<>();
        for (int run = -2; run < Bench.RUNS; run++) {
            for (Site site : sites) {
                double micros = site.micros(count, operation);
                if (run >= 0) {
                    costs.computeIfAbsent(site, any -> new Figures()).add(micros);
                }
            }
        }
        Figures few = costs.get(sites.get(0));
        Figures hundred = costs.get(sites.get(1));
        Figures.report(
                "CPU microseconds of the proxy and the nodes for a " + name + ", with 100 forgotten jobs",
                "within 1.2 times that with 2",
                hundred.median() <= 1.2 * few.median(),
                hundred + " against " + few);
    }
}
