package dev.retag.engine.redis.wire;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * How to reach a cluster.
 *
 * @param seeds the nodes that the URL names, of which one must answer
 * @param passwords asked for each new connection, because a token expires
 * @param serverName the name that certificates must carry, when it is not the host's
 * @param timeout how long a node may stay silent while it owes a reply
 * @param retryFor how long to keep trying through a failover or an outage
 */
public record Access(
        boolean tls,
        List<ServerNode> seeds,
        int database,
        @Nullable String user,
        Supplier<@Nullable String> passwords,
        @Nullable Path caCert,
        @Nullable Path cert,
        @Nullable Path key,
        @Nullable String serverName,
        Duration timeout,
        Duration retryFor) {

    /** Reads an address in any of the forms of docs/access.md. */
    public static Access of(String url) {
        Url parsed = Url.parse(url);
        return new Access(
                parsed.tls(),
                parsed.seeds(),
                parsed.database(),
                parsed.user(),
                parsed::password,
                null,
                null,
                null,
                null,
                Duration.ofSeconds(5),
                Duration.ofSeconds(60));
    }

    /** The first seed's. */
    public String host() {
        return seeds.get(0).host();
    }

    /** The first seed's. */
    public int port() {
        return seeds.get(0).port();
    }

    /** As it is now. */
    public @Nullable String password() {
        return passwords.get();
    }

    public Access withLogin(@Nullable String newUser, Supplier<@Nullable String> newPasswords) {
        return new Access(
                tls, seeds, database, newUser, newPasswords, caCert, cert, key, serverName, timeout, retryFor);
    }

    public Access withDatabase(int number) {
        return new Access(tls, seeds, number, user, passwords, caCert, cert, key, serverName, timeout, retryFor);
    }

    public Access withCertificates(
            @Nullable Path newCaCert, @Nullable Path newCert, @Nullable Path newKey, @Nullable String newServerName) {
        return new Access(
                tls, seeds, database, user, passwords, newCaCert, newCert, newKey, newServerName, timeout, retryFor);
    }

    public Access withTimeouts(Duration newTimeout, Duration newRetryFor) {
        return new Access(
                tls, seeds, database, user, passwords, caCert, cert, key, serverName, newTimeout, newRetryFor);
    }

    /** The URL of the first seed, without credentials. Any client library can read it. */
    public String url() {
        return url(seeds.get(0).address());
    }

    private String url(String addresses) {
        return (tls ? "rediss://" : "redis://") + addresses + (database == 0 ? "" : "/" + database);
    }

    /** The URL of all the seeds, without credentials. */
    @Override
    public String toString() {
        return url(seeds.stream().map(ServerNode::address).collect(Collectors.joining(",")));
    }
}
