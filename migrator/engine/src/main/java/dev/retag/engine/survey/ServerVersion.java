package dev.retag.engine.survey;

import dev.retag.engine.redis.wire.ServerInfo;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A server's product and version, and the DUMP format that follows from them. */
public record ServerVersion(boolean valkey, String version) {
    private static final Pattern MAJOR_MINOR = Pattern.compile("(\\d{1,4})\\.(\\d{1,2})\\b.*");

    public static ServerVersion of(ServerInfo info) {
        String valkey = info.text("valkey_version");
        return new ServerVersion(!valkey.isEmpty(), valkey.isEmpty() ? info.text("redis_version") : valkey);
    }

    /** 704 for 7.4.x. A version that does not parse counts as later than any. */
    int release() {
        Matcher parts = MAJOR_MINOR.matcher(version);
        return parts.matches()
                ? Integer.parseInt(parts.group(1)) * 100 + Integer.parseInt(parts.group(2))
                : Integer.MAX_VALUE;
    }

    /** Equal for servers that restore each other's payloads. A release not listed here is taken to have its own. */
    public String payloadFormat() {
        int release = release();
        String unlisted = new ServerVersion(valkey, release / 100 + "." + release % 100).toString();
        if (valkey) {
            return release < 900 ? "RDB 11" : release <= 901 ? "RDB 80" : unlisted;
        }
        if (release < 700) {
            return "RDB 9";
        }
        return switch (release) {
            case 700 -> "RDB 10";
            case 702 -> "RDB 11";
            case 704, 800, 802, 804 -> "RDB 12";
            default -> unlisted;
        };
    }

    @Override
    public String toString() {
        return (valkey ? "Valkey " : "Redis ") + version;
    }
}
