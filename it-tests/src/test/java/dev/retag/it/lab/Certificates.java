package dev.retag.it.lab;

import io.netty.pkitesting.CertificateBuilder;
import io.netty.pkitesting.X509Bundle;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;

/** PEM files from a throw-away authority: one certificate that serves both the nodes and their clients. */
public record Certificates(Path caCert, Path cert, Path key) {
    /** A new authority, and a certificate for 127.0.0.1 and localhost. */
    public static Certificates create(Path folder) {
        try {
            CertificateBuilder template = new CertificateBuilder()
                    .notBefore(Instant.now().minus(Duration.ofDays(1)))
                    .notAfter(Instant.now().plus(Duration.ofDays(7)));
            X509Bundle authority = template.copy()
                    .subject("CN=retag test authority")
                    .setIsCertificateAuthority(true)
                    .buildSelfSigned();
            X509Bundle leaf = template.copy()
                    .subject("CN=retag test")
                    .addSanIpAddress("127.0.0.1")
                    .addSanDnsName("localhost")
                    .buildIssuedBy(authority);
            Files.createDirectories(folder);
            return new Certificates(
                    Files.writeString(folder.resolve("ca.pem"), authority.getCertificatePEM()),
                    Files.writeString(folder.resolve("cert.pem"), leaf.getCertificatePEM()),
                    Files.writeString(folder.resolve("key.pem"), leaf.getPrivateKeyPEM()));
        } catch (Exception e) {
            throw new IllegalStateException("Cannot make test certificates", e);
        }
    }

    List<String> serverFlags() {
        return List.of(
                "--tls-ca-cert-file", caCert.toString(),
                "--tls-cert-file", cert.toString(),
                "--tls-key-file", key.toString());
    }
}
