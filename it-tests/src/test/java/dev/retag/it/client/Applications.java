package dev.retag.it.client;

import dev.retag.client.Gate;
import dev.retag.client.GateOptions;
import dev.retag.client.connector.Connector;
import dev.retag.client.connector.JedisConnector;
import dev.retag.client.connector.LettuceConnector;
import dev.retag.client.connector.RedissonConnector;
import dev.retag.it.lab.Lab;
import dev.retag.it.lab.Orders;
import dev.retag.it.lab.Waits;
import io.lettuce.core.RedisURI;
import io.lettuce.core.SslOptions;
import io.lettuce.core.cluster.ClusterClientOptions;
import io.lettuce.core.cluster.RedisClusterClient;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.URI;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.CertificateFactory;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.redisson.Redisson;
import org.redisson.api.RedissonClient;
import org.redisson.config.Config;
import org.redisson.config.ReadMode;
import redis.clients.jedis.DefaultJedisClientConfig;
import redis.clients.jedis.HostAndPort;

/** The three Redis libraries, set up as an application would, and closed with the lab. */
final class Applications {
    private static final String STORE_PASSWORD = "throw-away";

    private Applications() {}

    static RedissonClient redisson(Lab lab) {
        URI url = URI.create(lab.url());
        Config config = new Config().setNettyThreads(2).setThreads(2);
        if (url.getUserInfo() != null) {
            config.setUsername(login(url)[0]).setPassword(login(url)[1]);
        }
        if (isTls(url)) {
            config.setSslTruststore(trustStore(lab)).setSslTruststorePassword(STORE_PASSWORD);
        }
        config.useClusterServers()
                .addNodeAddress(url.getScheme() + "://" + url.getHost() + ":" + url.getPort())
                .setReadMode(ReadMode.MASTER)
                .setMasterConnectionMinimumIdleSize(1)
                .setSlaveConnectionMinimumIdleSize(0)
                .setTimeout((int) Waits.PATIENCE.toMillis());
        RedissonClient client = Redisson.create(config);
        lab.own(() -> client.shutdown(0, 1, TimeUnit.SECONDS));
        return client;
    }

    static redis.clients.jedis.RedisClusterClient jedis(Lab lab) {
        URI url = URI.create(lab.url());
        DefaultJedisClientConfig.Builder config =
                DefaultJedisClientConfig.builder().timeoutMillis((int) Waits.PATIENCE.toMillis());
        if (url.getUserInfo() != null) {
            config.user(login(url)[0]).password(login(url)[1]);
        }
        if (isTls(url)) {
            config.sslOptions(redis.clients.jedis.SslOptions.builder()
                    .truststore(trustStore(lab), STORE_PASSWORD.toCharArray())
                    .build());
        }
        return lab.own(redis.clients.jedis.RedisClusterClient.builder()
                .nodes(Set.of(new HostAndPort(url.getHost(), url.getPort())))
                .clientConfig(config.build())
                .build());
    }

    static RedisClusterClient lettuce(Lab lab) {
        RedisClusterClient client = RedisClusterClient.create(lab.url());
        if (isTls(URI.create(lab.url()))) {
            SslOptions trust = SslOptions.builder()
                    .trustManager(Lab.certificates().caCert().toFile())
                    .build();
            client.setOptions(ClusterClientOptions.builder().sslOptions(trust).build());
        }
        lab.own(() -> client.shutdown(Duration.ZERO, Duration.ofSeconds(1)));
        return client;
    }

    private static boolean isTls(URI url) {
        return url.getScheme().equals("rediss");
    }

    private static URL trustStore(Lab lab) {
        Path file = lab.dir().resolve("trust.p12");
        try (InputStream in = Files.newInputStream(Lab.certificates().caCert());
                OutputStream out = Files.newOutputStream(file)) {
            KeyStore store = KeyStore.getInstance("PKCS12");
            store.load(null, null);
            store.setCertificateEntry(
                    "ca", CertificateFactory.getInstance("X.509").generateCertificate(in));
            store.store(out, STORE_PASSWORD.toCharArray());
            return file.toUri().toURL();
        } catch (IOException | GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }

    private static String[] login(URI url) {
        return url.getUserInfo().split(":");
    }

    static List<Connector> connectors(Lab lab) {
        return List.of(
                RedissonConnector.of(redisson(lab)),
                JedisConnector.of(jedis(lab)),
                LettuceConnector.of(lettuce(lab), RedisURI.create(lab.url())));
    }

    /** One client of each library. */
    static List<Gate> joinAll(Lab lab) {
        return connectors(lab).stream().map(connector -> join(lab, connector)).toList();
    }

    static Gate join(Lab lab, Connector connector) {
        String library = connector.getClass().getSimpleName();
        return lab.own(Gate.join(connector, Orders.JOB, GateOptions.defaults().name(library)));
    }
}
