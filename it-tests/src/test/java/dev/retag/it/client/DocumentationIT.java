package dev.retag.it.client;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.retag.client.Gate;
import dev.retag.client.GateOptions;
import dev.retag.client.Route;
import dev.retag.client.Router;
import dev.retag.client.connector.JedisConnector;
import dev.retag.client.connector.LettuceConnector;
import dev.retag.client.connector.RedissonConnector;
import dev.retag.client.names.Key;
import dev.retag.client.names.Mapping;
import dev.retag.client.names.Rule;
import dev.retag.it.lab.Lab;
import dev.retag.it.lab.Matches;
import dev.retag.it.lab.Waits;
import io.lettuce.core.RedisURI;
import io.lettuce.core.cluster.RedisClusterClient;
import io.lettuce.core.cluster.api.async.RedisAdvancedClusterAsyncCommands;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletionStage;
import org.junit.jupiter.api.Test;
import org.redisson.api.RedissonClient;
import redis.clients.jedis.UnifiedJedis;
import redis.clients.jedis.util.KeyValue;

/** Runs the code of the client library's page, and checks the gate protocol's script and vectors. */
class DocumentationIT {
    private static String squeezed(String code) {
        return code.replaceAll("(?m)^\\s*--.*$", "").replaceAll("\\s+", "");
    }

    private static List<String> javaExamples() {
        return Matches.all(Pages.read("docs/appendix/client-library.md"), "(?s)```java(.*?)```");
    }

    @Test
    void everyJavaExampleImportsTheTypesThatItNames() {
        assertThat(javaExamples()).isNotEmpty().allSatisfy(example -> {
            List<String> known = new ArrayList<>(List.of("String", "Long"));
            for (String type : Matches.all(example, "import (.*);")) {
                known.add(Class.forName(type).getSimpleName());
            }
            assertThat(known).containsAll(Matches.all(example, "\\b([A-Z][a-z]\\w*)"));
        });
    }

    @Test
    void everyJavaExampleStandsInThisFile() {
        List<String> examples = javaExamples().stream()
                .map(example -> squeezed(example.replaceAll("import .*;", "")))
                .toList();

        assertThat(squeezed(Pages.read("it-tests/src/test/java/dev/retag/it/client/DocumentationIT.java")))
                .contains(examples);
    }

    @Test
    void bothClientsRunTheDocumentedScript() {
        String documented = squeezed(Pages.between("internals/gate.md", "```lua", "```"));

        assertThat(squeezed(Pages.read("migrator/client/src/main/resources/dev/retag/client/connector/check-in.lua")))
                .isEqualTo(documented);
        assertThat(squeezed(Pages.read("migrator/client/examples/node/link.js")))
                .contains(documented);
    }

    @Test
    void theTestVectorsHold() throws IOException {
        JsonNode vectors = new ObjectMapper().readTree(Pages.read("docs/internals/name-vectors.json"));

        assertThat(vectors).isNotEmpty().allSatisfy(plan -> {
            Mapping mapping = Mapping.fromJson(plan.toString());
            for (JsonNode row : plan.get("names")) {
                Key renamed = mapping.forward(key(row.get(0)));
                assertThat(renamed).isEqualTo(key(row.get(1)));
                assertThat(renamed == null ? -1 : renamed.slot())
                        .isEqualTo(row.path(2).asInt(-1));
            }
        });
    }

    private static Key key(JsonNode latin1) {
        return latin1.isNull() ? null : Key.of(latin1.asText().getBytes(ISO_8859_1));
    }

    private static Gate join(RedissonClient redisson) {
        Gate gate = Gate.join(RedissonConnector.of(redisson), "tenant-42");
        return gate;
    }

    private static Gate join(redis.clients.jedis.RedisClusterClient jedis) {
        Gate gate = Gate.join(JedisConnector.of(jedis), "tenant-42");
        return gate;
    }

    private static Gate join(RedisClusterClient lettuce, RedisURI redisUri) {
        Gate gate = Gate.join(LettuceConnector.of(lettuce, redisUri), "tenant-42");
        return gate;
    }

    @Test
    void theExamplesWriteTheNewNamesAfterASwitch() {
        try (Lab lab = Lab.open()) {
            new Operator(lab).commitAndRelease();
            redis.clients.jedis.RedisClusterClient jedis = Applications.jedis(lab);
            RedisClusterClient lettuce = Applications.lettuce(lab);
            lab.db().call("RPUSH", "{tenant:42:order:77}:jobs", "pack");

            useBlocking(lab.own(join(Applications.redisson(lab))), jedis);
            useScripts(lab.own(join(jedis)), jedis);
            useAsynchronous(
                    lab.own(join(lettuce, RedisURI.create(lab.url()))),
                    lettuce.connect().async());

            assertThat(lab.db().texts("LRANGE", "{tenant:42:order:77}:shipped", 0, -1))
                    .containsExactly("book");
            assertThat(lab.db().number("GET", "{tenant:42:order:77}:views")).isEqualTo(4);
            assertThat(lab.oracle().keys("{tenant:42}*")).isEmpty();
        }
    }

    private static void useBlocking(Gate gate, UnifiedJedis jedis) {
        long items = gate.call("{tenant:42}:order:77:items", name -> jedis.rpush(name, "book"));
        try (Route route = gate.enter("{tenant:42}:order:77:items", "{tenant:42}:order:77:shipped")) {
            jedis.rpoplpush(route.name(0), route.name(1));
        }
        KeyValue<String, String> job = null;
        while (job == null) {
            job = gate.call("{tenant:42}:order:77:jobs", name -> jedis.blpop(0.1, name));
        }

        assertThat(items).isOne();
        assertThat(job.getValue()).isEqualTo("pack");
    }

    private static void useScripts(Gate gate, UnifiedJedis jedis) {
        try (Route route = gate.enter("{tenant:42}:order:77:views", "{tenant:42}:order:77:best")) {
            jedis.eval("redis.call('SET', KEYS[2], redis.call('INCR', KEYS[1]))", List.of(route.names()), List.of());
        }
        try (Route route = gate.enter("{tenant:42}:order:77:")) {
            jedis.eval("return redis.call('INCR', KEYS[1] .. ARGV[1])", List.of(route.name()), List.of("views"));
        }
    }

    private static void useAsynchronous(Gate gate, RedisAdvancedClusterAsyncCommands<String, String> async) {
        CompletionStage<Long> views = gate.callAsync("{tenant:42}:order:77:views", name -> async.incr(name));
        CompletionStage<Long> total = gate.callAsync(new String[] {"{tenant:42}:order:77:views"}, route -> {
            Router inner = route.inner();
            return async.incr(route.name())
                    .thenCompose(seen -> inner.callAsync("{tenant:42}:order:78:views", name -> async.incr(name)));
        });

        assertThat(views).succeedsWithin(Waits.PATIENCE).isEqualTo(3L);
        assertThat(total).succeedsWithin(Waits.PATIENCE).isEqualTo(1L);
    }

    @Test
    void theExampleForAnotherClusterWritesThere() {
        try (Lab lab = Lab.open();
                Lab other = Lab.open()) {
            Operator operator = new Operator(lab);
            operator.set("target", other.url());
            operator.commitAndRelease();
            redis.clients.jedis.RedisClusterClient jedis = Applications.jedis(lab);
            UnifiedJedis otherJedis = Applications.jedis(other);

            Gate gate = Gate.join(
                    JedisConnector.of(jedis),
                    "tenant-42",
                    GateOptions.defaults().followTarget());
            try (Route route = gate.enter("{tenant:42}:order:77:views")) {
                route.pick(0, jedis, otherJedis).incr(route.name(0));
            }
            gate.close();

            assertThat(other.db().number("GET", "{tenant:42:order:77}:views")).isOne();
            assertThat(lab.copies()).isZero();
        }
    }

    @Test
    void theGatesForTestsNeedNoServer() {
        Gate unchanged = Gate.none();
        Gate afterCutover = Gate.switched(Mapping.of(
                List.of(), List.of(new Rule("{tenant:42}:order:<id>:<rest*>", "{tenant:42:order:<id>}:<rest>"))));

        assertThat(unchanged.<String>call(Operator.OLD, name -> name)).isEqualTo(Operator.OLD);
        assertThat(afterCutover.<String>call(Operator.OLD, name -> name)).isEqualTo(Operator.NEW);
    }
}
