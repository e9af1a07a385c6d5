package dev.retag.it.ops;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.retag.it.lab.Lab;
import dev.retag.it.lab.Orders;
import dev.retag.it.lab.Run;
import io.kubernetes.client.openapi.JSON;
import io.kubernetes.client.openapi.models.V1Container;
import io.kubernetes.client.openapi.models.V1Deployment;
import io.kubernetes.client.openapi.models.V1PodDisruptionBudget;
import io.kubernetes.client.openapi.models.V1PodSpec;
import io.kubernetes.client.openapi.models.V1Service;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.snakeyaml.engine.v2.api.Load;
import org.snakeyaml.engine.v2.api.LoadSettings;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.Jedis;

/** The proxy's runbook, followed as an operator would, and its manifests. */
class ProxyRunbookIT {
    private static final Pattern LISTENING = Pattern.compile("Serving the old names at 127.0.0.1:(\\d+)");
    private static final String KEY = "{tenant:42}:order:1:count";

    @AutoClose
    final Lab lab = Lab.open();

    private Jedis connect(Run proxy) {
        proxy.until("the proxy to listen", () -> LISTENING.matcher(proxy.said()).find());
        String port = LISTENING
                .matcher(proxy.said())
                .results()
                .findFirst()
                .orElseThrow()
                .group(1);
        return lab.own(new Jedis(new HostAndPort("127.0.0.1", Integer.parseInt(port))));
    }

    @Test
    void theApplicationKeepsItsNamesFromTheDraftToForget() throws IOException {
        lab.seed(2000);
        lab.env().put("RETAG_FULL_SPEED", "true");
        Files.delete(lab.plan());
        lab.env().put("RETAG_MAX_HOLD", "20s");
        try (Runbook book = new Runbook(lab, "runbooks/split.md", "The procedure")) {
            book.standIn("6380", "0");

            Run proxy = book.leaveRunning("proxy");
            Jedis application = connect(proxy);
            assertThat(application.incr(KEY)).isEqualTo(1);
            assertThat(book.run("analyze", "analyze", "plan").out())
                    .contains("Next: retag migrate ")
                    .doesNotContain("first put it behind the proxy");
            assertThat(book.run("migrate", "locate").out()).containsPattern("\\{tenant:42:\\S*77}\\S*:items");
            assertThat(application.incr(KEY)).isEqualTo(2);
            book.run("forget");
            assertThat(application.incr(KEY)).isEqualTo(3);
        }
        assertThat(lab.oracle().keys(Orders.OLD_NAMES)).isEmpty();
    }

    /** The models of Kubernetes' own Java client reject unknown, missing and mistyped fields. */
    @ParameterizedTest
    @ValueSource(strings = {"proxy-sidecar.yaml", "proxy-deployment.yaml"})
    void aManifestIsValidAndItsArgumentsStartAProxy(String file) throws IOException {
        List<String> documents = new ArrayList<>();
        for (Object document : new Load(LoadSettings.builder().build())
                .loadAllFromString(
                        Files.readString(Programs.RUNBOOKS.resolve("kubernetes").resolve(file)))) {
            documents.add(new ObjectMapper().writeValueAsString(document));
        }
        JSON.getGson();
        var template = V1Deployment.fromJson(documents.get(0)).getSpec().getTemplate();
        for (String other : documents.subList(1, documents.size())) {
            assertThat(
                            other.contains("PodDisruptionBudget")
                                    ? V1PodDisruptionBudget.fromJson(other)
                                            .getSpec()
                                            .getSelector()
                                            .getMatchLabels()
                                    : V1Service.fromJson(other).getSpec().getSelector())
                    .isEqualTo(template.getMetadata().getLabels());
        }
        V1PodSpec pod = template.getSpec();
        V1Container container = (file.contains("sidecar") ? pod.getInitContainers() : pod.getContainers()).get(0);

        lab.env().put("RETAG_URL", lab.url());
        Run proxy = lab.startCli(container.getArgs().stream()
                .map(word -> word.replaceAll("^(0.0.0.0:)?6380$", "0"))
                .toArray());
        assertThat(connect(proxy).incr(KEY)).isEqualTo(1);
    }
}
