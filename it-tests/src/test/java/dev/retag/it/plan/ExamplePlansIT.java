package dev.retag.it.plan;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import dev.retag.client.names.Key;
import dev.retag.it.lab.Db;
import dev.retag.it.lab.Lab;
import dev.retag.it.lab.Oracle;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class ExamplePlansIT {
    private static final Path PLANS = Path.of("..", "plans");
    private static final String OWN_CLUSTER = "own-cluster.yaml";

    /** For each plan, keys as "OLD NEW", or as one name if the key stays. */
    private static final Map<String, List<String>> RENAMES = Map.of(
            "tenant-by-order.yaml",
            List.of(
                    "{tenant:42}:order:77:items {tenant:42:order:77}:items",
                    "{tenant:42}:order:77 {tenant:42:order:77}",
                    "{tenant:42}:order:sequence",
                    "{tenant:421}:order:1:items"),
            "buckets.yaml",
            List.of("{tenant:42}:event:1001 {tenant:42:events:" + Db.slot("1001".getBytes(US_ASCII)) % 64
                    + "}:event:1001"),
            "drop-the-tag.yaml",
            List.of("{tenant:42}:session:9f3c tenant:42:session:9f3c", "{tenant:42}:config"),
            "many-tenants.yaml",
            List.of(
                    "{tenant:7}:order:77:items {tenant:7:order:77}:items",
                    "{tenant:8}:order:77:items {tenant:8:order:77}:items",
                    "{tenant:acme}:order:1:a:b {tenant:acme:order:1}:a:b",
                    "{tenant:internal}:order:1:items"),
            "bullmq-by-queue.yaml",
            List.of("{bull}:mail:wait bull:{mail}:wait", "{bull}:video:repeat:a1:17 bull:{video}:repeat:a1:17"),
            "companion-keys.yaml",
            List.of(
                    "{tenant:42}:cache:prices {tenant:42:cache:prices}",
                    "{tenant:42}:cache:prices:redisson_options {tenant:42:cache:prices}:redisson_options",
                    "redisson__timeout__set:{tenant:42}:cache:prices redisson__timeout__set:{tenant:42:cache:prices}"),
            OWN_CLUSTER,
            List.of("{tenant:42}:order:77:items {tenant:42:order:77}:items", "{tenant:42}:config {tenant:42}:config"));

    @AutoClose
    final Lab lab = Lab.open();

    static Stream<String> plansOfOneCluster() throws IOException {
        try (Stream<Path> files = Files.list(PLANS)) {
            return files
                    .map(file -> file.getFileName().toString())
                    .filter(name -> !name.equals(OWN_CLUSTER))
                    .sorted()
                    .toList()
                    .stream();
        }
    }

    @ParameterizedTest
    @MethodSource("plansOfOneCluster")
    void anExamplePlanRenamesItsKeysAsItsCommentsSay(String plan) throws IOException {
        Map<Key, Oracle.Held> wanted = prepare(plan);

        lab.retag("plan");
        lab.retag("migrate", "--writers-stopped");

        lab.oracle().expect(wanted);
    }

    @Test
    void aTenantMovesToAClusterOfItsOwn() throws IOException {
        Map<Key, Oracle.Held> wanted = prepare(OWN_CLUSTER);
        try (Lab dedicated = Lab.open()) {
            assertThat(lab.retag("plan", "--target-url", dedicated.url()).json().findValuesAsText("cluster"))
                    .containsExactly("source", "source", "source", "target", "target", "target");
            lab.retag("migrate", "--writers-stopped", "--target-url", dedicated.url());

            dedicated.oracle().expect(wanted);
        }
        assertThat(lab.oracle().keys("*")).isEmpty();
    }

    private Map<Key, Oracle.Held> prepare(String plan) throws IOException {
        assertThat(RENAMES).containsKey(plan);
        lab.plan(Files.readString(PLANS.resolve(plan)));
        Map<Key, Key> newNames = new HashMap<>();
        for (String rename : RENAMES.get(plan)) {
            String[] names = rename.split(" ", -1);
            newNames.put(Key.of(names[0]), Key.of(names[names.length - 1]));
            lab.db().call("RPUSH", Key.of(names[0]), "value", newNames.size());
        }
        return Oracle.renamed(lab.oracle().contents(), newNames::get);
    }
}
