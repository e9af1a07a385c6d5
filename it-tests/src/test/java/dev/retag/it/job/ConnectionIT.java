package dev.retag.it.job;

import static dev.retag.it.job.Operator.STOPPED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.retag.cli.local.LocalCluster;
import dev.retag.cli.local.Server;
import dev.retag.cli.local.ServerProgram;
import dev.retag.client.names.Key;
import dev.retag.it.lab.Certificates;
import dev.retag.it.lab.Lab;
import dev.retag.it.lab.Oracle.Held;
import dev.retag.it.lab.Orders;
import dev.retag.it.lab.Outcome;
import dev.retag.it.lab.Run;
import dev.retag.it.lab.Tools;
import dev.retag.it.lab.Waits;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Each way of failing to connect has its own message, which docs/access.md explains. */
@Execution(ExecutionMode.CONCURRENT)
class ConnectionIT {
    private static final String PASSWORD = "s3cret:p@ss/+%";
    private static final String IN_URL = "s3cret%3Ap%40ss%2F+%25";

    @AutoClose
    final Lab lab = Lab.open();

    final String address = lab.db().home(Orders.TAG).address();

    @Test
    void aMissingAWrongAndAnUnwantedPasswordAreToldApart() {
        expectFailure("has no password for its default user", "redis://:" + IN_URL + "@" + address);
        lab.addUser("default", "s3cret-too", "~* &* +@all");
        expectFailure("needs a password", "redis://" + address);
        expectFailure("wrong password or user", "redis://:" + IN_URL + "@" + address);
        expectFailure("wrong password or user", "redis://nobody:s3cret-too@" + address);
    }

    @Test
    void anAclUserLogsInByUrlByFileOrByVariable() throws IOException {
        lab.seed(5);
        lab.addUser("mover", PASSWORD, "~* &* +@all");
        lab.addUser("default", "unknown", "-@all");
        Path file = Files.writeString(lab.dir().resolve("password"), PASSWORD + "\r\n");

        expectSuccess("run", "redis://mover:" + IN_URL + "@" + address);
        expectSuccess("verify", "redis://" + address, "--user", "mover", "--password-file", file);
        lab.env().put("RETAG_PASSWORD", PASSWORD);
        expectSuccess("migrate", "redis://" + address, "--user", "mover", STOPPED);

        assertThat(lab.copies()).isEqualTo(20);
    }

    @Test
    void aFollowerOutlastsAPasswordThatChangesBeforeItsFileDoes() throws IOException {
        lab.seed(5);
        lab.addUser("mover", "first", "~* &* +@all");
        Path file = Files.writeString(lab.dir().resolve("password"), "first");
        Run follower = lab.follow("--user", "mover", "--password-file", file);

        lab.addUser("mover", "second", "~* &* +@all");
        lab.db().nodes().forEach(node -> node.call("CLIENT", "KILL", "USER", "mover"));
        follower.until(
                "a refused login",
                () -> lab.db().nodes().stream()
                        .anyMatch(node -> !node.list("ACL", "LOG").isEmpty()));
        Files.writeString(file, "second");
        lab.db().call("SET", Orders.oldName(1, "later"), 1);

        follower.until("the later write", () -> lab.copies() == 21);
    }

    @Test
    void aListOfNodesConnectsThroughTheFirstThatAnswers() throws IOException {
        try (Socket reserved = new Socket()) {
            reserved.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));

            expectSuccess("status", LocalCluster.HOST + ":" + reserved.getLocalPort() + "," + address);
        }
    }

    @Test
    void aDatabaseThatTheClusterLacksIsToldApart() {
        expectFailure("has no database", "redis://" + address + "/3");
    }

    @Test
    void aMalformedUrlIsNotEchoedSinceItMayHoldAPassword() {
        for (String url : List.of(
                "redis://:s3cret@" + address + "/three", "http://:s3cret@" + address, "redis://:s3cret%@" + address)) {
            assertThat(attempt("status", url).expectExit(2).said()).doesNotContain("s3cret");
        }
    }

    @Test
    void aPortThatNobodyListensOnIsNamed() throws IOException {
        try (Socket reserved = new Socket()) {
            reserved.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
            String closed = LocalCluster.HOST + ":" + reserved.getLocalPort();

            assertThat(attempt("status", "redis://" + closed).expectExit(1).text("error"))
                    .contains(closed, "server is running");
        }
    }

    @Test
    void aServerThatIsNotAClusterIsToldApart() throws IOException {
        int port;
        try (ServerSocket probe = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            port = probe.getLocalPort();
        }
        Server server = lab.own(ServerProgram.find(System.getenv(), System.err::println)
                .start(List.of("--port", String.valueOf(port), "--bind", LocalCluster.HOST, "--save", "")));
        Awaitility.await("the server")
                .atMost(Waits.PATIENCE)
                .ignoreException(UncheckedIOException.class)
                .until(() -> server.log().contains("Ready to accept connections"));

        expectFailure("is not a Redis Cluster", "redis://" + LocalCluster.HOST + ":" + port);
    }

    @Test
    void tlsToAPlainPortIsToldApart() {
        expectFailure("does not seem to speak TLS", "rediss://" + address, "--timeout", "2s");
    }

    @Test
    void eachFaultOnATlsPortIsToldApart() {
        Lab secure = lab.own(Lab.withTls());
        Certificates ours = Lab.certificates();
        Certificates foreign = Certificates.create(lab.dir().resolve("foreign"));
        String url = secure.url();

        expectFailure("dropped a plain connection", url.replace("rediss:", "redis:"));
        expectFailure("certificate was not accepted", url, "--cert", ours.cert(), "--key", ours.key());
        expectFailure(
                "certificate was not accepted",
                url,
                "--cacert",
                foreign.caCert(),
                "--cert",
                ours.cert(),
                "--key",
                ours.key());
        expectFailure(
                "certificate was not accepted",
                url,
                "--cacert",
                ours.caCert(),
                "--cert",
                ours.cert(),
                "--key",
                ours.key(),
                "--sni",
                "other.invalid");
        expectFailure("may want a client certificate", url, "--cacert", ours.caCert());
        expectFailure(
                "may want a client certificate",
                url,
                "--cacert",
                ours.caCert(),
                "--cert",
                foreign.cert(),
                "--key",
                foreign.key());
        assertThat(attempt("status", url, "--cacert", lab.plan()).expectExit(2).text("error"))
                .contains("PEM");
        assertThat(attempt("status", url, "--cert", ours.cert()).expectExit(2).text("error"))
                .contains("--cert-key");
    }

    @Test
    void aWholeJobRunsOverMutualTlsAsAnAclUser() {
        Lab secure = lab.own(Lab.withTls());
        Certificates ours = Lab.certificates();
        secure.seed(20);
        Map<Key, Held> before = secure.oracle().contents();
        secure.logInAs("mover", "s3cret", "~* &* +@all");

        expectSuccess(
                "migrate",
                secure.url(),
                STOPPED,
                "--cacert",
                ours.caCert(),
                "--cert",
                ours.cert(),
                "--key",
                ours.key());

        secure.oracle().expectMoved(before);
    }

    @ParameterizedTest
    @CsvSource({
        "openssl genrsa 2048 | openssl pkey -traditional, RSA PRIVATE KEY",
        "openssl ecparam -name prime256v1 -genkey, EC PRIVATE KEY"
    })
    void aClientKeyInOpenSslsTraditionalFormIsRead(String generate, String label) throws Exception {
        assumeTrue(!Lab.usesContainers(), "the servers must see this machine's files");
        Tools.require("openssl");
        Lab secure = lab.own(Lab.withTls());
        String script = generate + " > key.pem && openssl req -x509 -key key.pem -subj /CN=client > cert.pem";
        assertThat(new ProcessBuilder("sh", "-c", script)
                        .directory(lab.dir().toFile())
                        .start()
                        .waitFor())
                .isZero();
        Path cert = lab.dir().resolve("cert.pem");
        Path key = lab.dir().resolve("key.pem");
        Path authority = Lab.certificates().caCert();
        secure.configure(
                "tls-ca-cert-file",
                Files.writeString(
                        lab.dir().resolve("trusted.pem"), Files.readString(authority) + Files.readString(cert)));

        assertThat(key).content().contains("BEGIN " + label);
        expectSuccess("status", secure.url(), "--cacert", authority, "--cert", cert, "--key", key);
    }

    private Outcome attempt(String verb, String url, Object... flags) {
        return lab.cli(Stream.concat(Stream.of(verb, lab.plan(), "--url", url, "--json", "--verbose"), Stream.of(flags))
                .toArray());
    }

    private void expectSuccess(String verb, String url, Object... flags) {
        assertThat(attempt(verb, url, flags).expectExit(0).said()).doesNotContain("s3cret");
    }

    private void expectFailure(String words, String url, Object... flags) {
        Outcome outcome = attempt("status", url, flags).expectExit(1);
        assertThat(outcome.text("error")).contains(words);
        assertThat(outcome.said()).doesNotContain("s3cret");
        assertThat(AccessPage.TEXT).contains("| `" + words + "` |");
    }
}
