package dev.retag.cli.command;

import dev.retag.cli.args.Arguments;
import dev.retag.cli.args.Flag;
import dev.retag.engine.RetagException;
import dev.retag.engine.redis.wire.Access;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The options that say how to reach one cluster. The source and the target share no credentials. */
record Logins(
        Flag url, Flag user, Flag passwordFile, List<String> passwords, Flag caCert, Flag cert, Flag key, Flag sni) {
    static final String DEFAULT_URL = "redis://127.0.0.1:6379";
    static final Logins SOURCE = new Logins(
            Flag.URL,
            Flag.USER,
            Flag.PASSWORD_FILE,
            List.of("RETAG_PASSWORD", "REDISCLI_AUTH"),
            Flag.CACERT,
            Flag.CERT,
            Flag.CERT_KEY,
            Flag.SNI);
    static final Logins TARGET = new Logins(
            Flag.TARGET_URL,
            Flag.TARGET_USER,
            Flag.TARGET_PASSWORD_FILE,
            List.of("RETAG_TARGET_PASSWORD"),
            Flag.TARGET_CACERT,
            Flag.TARGET_CERT,
            Flag.TARGET_CERT_KEY,
            Flag.TARGET_SNI);

    /** {@code otherwise} is the URL to use when the option gives none. */
    Access access(Arguments args, String otherwise) {
        Access named = parse(args, Objects.requireNonNullElse(args.text(url), otherwise));
        String name = args.typed(user) || named.user() == null ? args.text(user) : named.user();
        Supplier<@Nullable String> password =
                args.typed(passwordFile) || named.password() == null ? passwords(args) : named.passwords();
        return certified(args, named)
                .withLogin(name, password)
                .withTimeouts(
                        Objects.requireNonNullElse(args.duration(Flag.TIMEOUT), named.timeout()),
                        Objects.requireNonNullElse(args.duration(Flag.RETRY_FOR), named.retryFor()));
    }

    private Access parse(Arguments args, String text) {
        try {
            return Access.of(text);
        } catch (RetagException malformed) {
            throw RetagException.usage(args.source(url) + ": " + malformed.getMessage());
        }
    }

    private Access certified(Arguments args, Access access) {
        if (!access.tls()) {
            for (Flag option : List.of(caCert, cert, key, sni)) {
                if (args.typed(option) || (args.has(option) && !args.typed(url))) {
                    throw RetagException.usage(args.source(option) + " is for TLS, but " + access.url()
                            + " is a plain connection. Start " + url + " with rediss://.");
                }
            }
            return access;
        }
        if (args.has(cert) != args.has(key)) {
            throw RetagException.usage("A client certificate needs both " + cert + " and " + key + ".");
        }
        return access.withCertificates(args.path(caCert), args.path(cert), args.path(key), args.text(sni));
    }

    private Supplier<@Nullable String> passwords(Arguments args) {
        Path file = args.path(passwordFile);
        if (file != null) {
            return new PasswordFile(args.source(passwordFile), file)::current;
        }
        for (String variable : passwords) {
            String password = args.variable(variable);
            if (password != null) {
                return () -> PasswordFile.withoutLineEnd(password);
            }
        }
        return () -> null;
    }
}
