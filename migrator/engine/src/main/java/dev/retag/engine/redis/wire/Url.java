package dev.retag.engine.redis.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.retag.engine.RetagException;
import java.net.URLDecoder;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** An address as a console, a client library or a configuration file gives it. No message quotes it: it may hold a password. */
record Url(
        boolean tls,
        List<ServerNode> seeds,
        int database,
        @Nullable String user,
        @Nullable String password) {
    private static final int LONGEST = 64 * 1024;
    private static final int DEFAULT_PORT = 6379;
    private static final Pattern NEXT_URL = Pattern.compile("(?i)\\s*,\\s*(?=(?:redis|valkey)s?://)");
    private static final Pattern PARTS = Pattern.compile(
            "(?i)(?:(?:redis|valkey)(?<tls>s)?://|(?!\\w+://))"
                    + "(?:(?:(?<user>[^:]*+):)?(?<password>.*)@)?(?<hosts>[^/?]*+)(?:/(?<database>\\d{1,9})?)?(?:\\?(?<query>.*))?");
    private static final Pattern HOST = Pattern.compile("(?i)(?:\\[([0-9a-f:.]+)]|([\\w.-]+))(?::(\\d{1,5}))?");

    /** StackExchange.Redis's form, which Azure's console gives: {@code host:port,password=...,ssl=True}. */
    private static final Pattern CONNECTION_STRING = Pattern.compile("([^@/=]+?)\\s*,\\s*(\\w+=.*)");

    static Url parse(String text) {
        if (text.length() > LONGEST) {
            throw malformed();
        }
        Matcher withOptions = CONNECTION_STRING.matcher(text.strip());
        if (withOptions.matches()) {
            return single(withOptions.group(1)).with(withOptions.group(2).split("\\s*,\\s*", -1), false);
        }
        return NEXT_URL.splitAsStream(text.strip())
                .map(Url::single)
                .reduce(Url::and)
                .orElseThrow(Url::malformed);
    }

    private static Url single(String text) {
        Matcher parts = PARTS.matcher(text);
        if (!parts.matches()) {
            throw malformed();
        }
        String database = parts.group("database");
        Url url = new Url(
                parts.group("tls") != null,
                Pattern.compile("\\s*,\\s*")
                        .splitAsStream(parts.group("hosts"))
                        .map(Url::node)
                        .toList(),
                database == null ? 0 : Integer.parseInt(database),
                decode(parts.group("user")),
                decode(parts.group("password")));
        if (url.seeds.isEmpty()) {
            throw malformed();
        }
        return parts.group("query") == null
                ? url
                : url.with(parts.group("query").split("&", -1), true);
    }

    private static ServerNode node(String address) {
        Matcher parts = HOST.matcher(address);
        if (!parts.matches()) {
            throw malformed();
        }
        int port = parts.group(3) == null ? DEFAULT_PORT : Integer.parseInt(parts.group(3));
        if (port > 65_535) {
            throw malformed();
        }
        return new ServerNode("", Objects.requireNonNullElse(parts.group(1), parts.group(2)), port);
    }

    private Url with(String[] options, boolean encoded) {
        Url url = this;
        for (String option : options) {
            String[] pair = option.split("=", 2);
            String value = pair.length < 2 ? null : encoded ? decode(pair[1]) : pair[1];
            if (value != null) {
                url = url.with(pair[0].toLowerCase(Locale.ROOT), value);
            }
        }
        return url;
    }

    /** Other options tune a client library, and say nothing of where the keys are or who asks for them. */
    private Url with(String option, String value) {
        return switch (option) {
            case "ssl", "tls" -> new Url(tls || !value.matches("(?i)false|no|0"), seeds, database, user, password);
            case "addr" -> and(new Url(tls, List.of(node(value)), database, null, null));
            case "db", "database", "defaultdatabase" -> {
                if (!value.matches("\\d{1,9}")) {
                    throw malformed();
                }
                yield new Url(tls, seeds, Integer.parseInt(value), user, password);
            }
            case "user", "username" -> new Url(tls, seeds, database, value, password);
            case "password" -> new Url(tls, seeds, database, user, value);
            default -> this;
        };
    }

    private Url and(Url next) {
        boolean sameLogin = (next.user == null && next.password == null)
                || (Objects.equals(user, next.user) && Objects.equals(password, next.password));
        if (tls != next.tls || database != next.database || !sameLogin) {
            throw RetagException.usage("The URLs in the list differ in TLS, database or login. Give one of them.");
        }
        List<ServerNode> both = new ArrayList<>(seeds);
        both.addAll(next.seeds);
        return new Url(tls, List.copyOf(both), database, user, password);
    }

    private static @Nullable String decode(@Nullable String part) {
        try {
            return part == null || part.isEmpty() ? null : URLDecoder.decode(part.replace("+", "%2B"), UTF_8);
        } catch (IllegalArgumentException e) {
            throw RetagException.usage("The user or password in the URL has a stray %. Write it as %25.");
        }
    }

    private static RetagException malformed() {
        return RetagException.usage("The URL is not of the form [redis://][user:password@]host[:port][,host[:port]]"
                + "[/database]. Use rediss:// for TLS.");
    }

    @Override
    public String toString() {
        return seeds.toString();
    }
}
