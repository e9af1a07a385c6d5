package dev.retag.it.proxy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.retag.client.names.Key;
import dev.retag.it.lab.Certificates;
import dev.retag.it.lab.Db;
import dev.retag.it.lab.Lab;
import dev.retag.it.lab.Orders;
import dev.retag.it.lab.Waits;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.security.cert.CertificateFactory;
import java.util.List;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Each client has its own user's rights, and never the proxy's. */
@Tag("every-server")
class AccessIT {
    private static final String A = "{tenant:42}:order:1:a";

    /** The rule in docs/access.md. */
    static String smallestAcl() throws IOException {
        String page = Files.readString(Path.of("..", "docs", "access.md"));
        String rule = page.substring(page.indexOf("~retag:* &retag:*"));
        return "resetchannels " + rule.substring(0, rule.indexOf("```"));
    }

    @Test
    void aClientHasItsOwnRightsBehindAProxyWithTheSmallestAcl() throws IOException {
        try (Lab lab = Lab.open()) {
            BareGate gate = new BareGate(lab);
            lab.addUser("shop", "shop-secret", "resetchannels ~{tenant:42}* +@all -@admin -@dangerous -multi");
            lab.logInAs("proxy", "proxy-secret", smallestAcl());
            Served proxy = Served.start(lab, "--verbose");
            assertThat(proxy.connect().call("SET", "theirs", "a-value")).isEqualTo("OK");

            // The connections of the client above stay logged in, and must not be lent to the next.
            lab.addUser("default", "root-secret", "~* &* +@all");
            Wire wire = proxy.connect();
            for (String command :
                    List.of("GET theirs", "CLUSTER SLOTS", "HELLO 3", "SUBSCRIBE a", "MULTI", "SCRIPT LOAD return")) {
                assertThat(wire.last(command)).as(command).startsWith("-NOAUTH");
            }
            assertThat(wire.last("AUTH shop wrong")).startsWith("-WRONGPASS");
            assertThat(wire.last("AUTH root-secret", "GET theirs")).isEqualTo("a-value");
            assertThat(wire.last("AUTH shop wrong", "GET theirs")).isEqualTo("a-value");
            assertThat(wire.last("RESET", "GET theirs")).startsWith("-NOAUTH");
            assertThat(wire.last("HELLO 3 AUTH default root-secret", "SUBSCRIBE a"))
                    .isEqualTo("[subscribe, a, 1]");
            assertThat(wire.last("UNSUBSCRIBE a", "AUTH shop shop-secret", "SUBSCRIBE a"))
                    .startsWith("-NOPERM");
            assertThat(wire.last("HELLO 3 AUTH shop shop-secret", "SET " + A + " a-value"))
                    .isEqualTo("OK");
            for (String command :
                    List.of("GET theirs", "HGETALL " + Orders.GATE, "KEYS *", "CLIENT LIST", "CONFIG GET *", "MULTI")) {
                assertThat(wire.last(command)).as(command).startsWith("-NOPERM");
            }
            Waits.until("the finding", () -> !gate.findings().isEmpty());
            assertThat(gate.findings()).containsExactly("proxy-acl user shop");

            Wire blocked = proxy.connect();
            blocked.last("AUTH root-secret");
            blocked.send("BLPOP", A + "list", 0);
            Waits.until("the command to block", () -> lab.total("clients", "blocked_clients") == 1);
            gate.hold();

            lab.db().nodes().forEach(node -> node.call("ACL", "DELUSER", "shop"));
            Waits.until("the refusal", () -> wire.last("GET {tenant:42}:kept").startsWith("-WRONGPASS"));
            wire.awaitClose();
            assertThat(proxy.command().said()).doesNotContain("secret", "a-value", "refused", "Cannot");
        }
    }

    @Test
    void withoutClientUnblockAHoldStillDrainsAndARotatedPasswordIsUsed() throws IOException {
        try (Lab lab = Lab.open()) {
            BareGate gate = new BareGate(lab);
            lab.addUser("proxy", "first", smallestAcl().replace("+client|unblock", ""));
            Path password = Files.writeString(lab.dir().resolve("password"), "first");
            Served proxy = Served.start(lab, "--user", "proxy", "--password-file", password);
            Wire blocked = proxy.connect().send("BLPOP", A, 0);
            Waits.until("a second slice", () -> lab.calls("blpop") > 1);

            lab.db().nodes().forEach(node -> node.call("ACL", "SETUSER", "proxy", "resetpass", ">second"));
            Files.writeString(password, "second");
            lab.db().nodes().forEach(node -> node.call("CLIENT", "KILL", "USER", "proxy"));
            gate.hold();
            gate.cutOver();
            lab.db().call("RPUSH", Orders.newName(1, "a"), "job");
            assertThat(blocked.next()).isEqualTo("[" + A + ", job]");
        }
    }

    @Test
    void nodesAreDialledByTheirAnnouncedHostNamesIfTheUrlUsesOne() {
        assumeTrue(Lab.isAtLeast(7, 0), "6.2 announces no host name");
        try (Lab lab = Lab.open()) {
            lab.configure("cluster-announce-hostname", "localhost");
            Waits.until(
                    "the gossip",
                    () -> lab.db().nodes().stream()
                            .allMatch(node -> node.text("CLUSTER", "NODES")
                                    .lines()
                                    .allMatch(line -> line.contains("localhost"))));
            new BareGate(lab);
            Wire wire = Served.of(
                            lab,
                            lab.startCli(
                                    "proxy",
                                    lab.plan(),
                                    "--url",
                                    lab.url().replace("127.0.0.1", "localhost"),
                                    "--listen",
                                    0))
                    .connect();
            wire.send("BLPOP", A, 0);
            Waits.until("the command to block", () -> lab.total("clients", "blocked_clients") == 1);
            lab.db().home(A).call("CLIENT", "KILL", "USER", "default");
            assertThat(wire.next())
                    .contains("connection to localhost:" + lab.db().home(A).port());
        }
    }

    @Test
    void onlyTheJobsDatabaseIsMapped() {
        assumeTrue(Lab.isValkey() && Lab.isAtLeast(9, 0), "only Valkey 9 has several databases in a cluster");
        try (Lab lab = Lab.open("--cluster-databases", "2")) {
            Key moved = Orders.newName(2, "a");
            lab.db()
                    .home(moved)
                    .pipeline(List.of(Db.command("SELECT", 1), Db.command("SET", moved, 1), Db.command("SELECT", 0)));
            Wire wire = Served.of(
                            lab,
                            lab.startCli("proxy", lab.plan(), "--url", lab.url() + "/1", "--listen", 0, "--switched"))
                    .connect();
            Key renamed = Orders.newName(1, "a");
            assertThat(wire.last("SET " + A + " zero", "GET " + renamed)).isEqualTo("nil");
            assertThat(wire.last("SELECT 1", "SET " + A + " one", "GET " + renamed))
                    .isEqualTo("one");
            assertThat(wire.last("SELECT 2")).startsWith("-ERR");
            assertThat(wire.last("SELECT 0", "GET " + A)).isEqualTo("zero");
        }
    }

    @Test
    void tlsWorksOnBothSidesAndCanRequireACertificate() throws Exception {
        try (Lab lab = Lab.withTls()) {
            new BareGate(lab);
            Certificates pem = Lab.certificates();
            List<Object> flags = List.of(
                    "--cacert",
                    pem.caCert(),
                    "--cert",
                    pem.cert(),
                    "--key",
                    pem.key(),
                    "--tls-cert",
                    pem.cert(),
                    "--tls-key",
                    pem.key());
            Served proxy = Served.start(lab, flags.toArray());
            assertThat(lab.own(secure(proxy, pem)).last("SET " + A + " 1", "GET " + A))
                    .isEqualTo("1");
            proxy.connect().send("GET", A).awaitClose();

            Served strict = Served.start(
                    lab,
                    Stream.concat(flags.stream(), Stream.of("--tls-client-ca", pem.caCert()))
                            .toArray());
            assertThatThrownBy(() -> lab.own(secure(strict, pem)).call("GET", A))
                    .isInstanceOf(UncheckedIOException.class);
            assertThat(lab.attempt("proxy", "--listen", 0).expectExit(1).said()).contains("Cannot read the slots");
            assertThat(lab.attempt("proxy", "--listen", "0.0.0.0:0")
                            .expectExit(3)
                            .said())
                    .contains("plain text");
            Object[] open = Stream.concat(flags.stream(), Stream.of("--listen", "0.0.0.0:0"))
                    .toArray();
            assertThat(lab.attempt("proxy", open).expectExit(3).said()).contains("--tls-client-ca");
        }
    }

    private static Wire secure(Served proxy, Certificates pem) throws Exception {
        KeyStore authorities = KeyStore.getInstance("PKCS12");
        authorities.load(null, null);
        try (InputStream in = Files.newInputStream(pem.caCert())) {
            authorities.setCertificateEntry(
                    "ca", CertificateFactory.getInstance("X.509").generateCertificate(in));
        }
        TrustManagerFactory trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
        trust.init(authorities);
        SSLContext context = SSLContext.getInstance("TLS");
        context.init(null, trust.getTrustManagers(), null);
        return new Wire(context.getSocketFactory().createSocket("127.0.0.1", proxy.port()));
    }
}
