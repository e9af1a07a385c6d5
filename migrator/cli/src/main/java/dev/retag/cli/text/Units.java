package dev.retag.cli.text;

import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Locale;

/** Numbers as people read them, the same in every locale. */
public final class Units {
    private static final String[] SIZES = {"KB", "MB", "GB", "TB", "PB", "EB"};

    private Units() {}

    /** {@code 1,234,567} */
    public static String count(long number) {
        return String.format(Locale.ROOT, "%,d", number);
    }

    /** {@code 1 key}, {@code 1,200 keys}; for nouns whose plural adds an s. */
    public static String count(long number, String noun) {
        return count(number) + " " + noun + (number == 1 ? "" : "s");
    }

    /** {@code 512 B}, {@code 1.5 MB}, {@code 120 GB}; a KB is 1,024 bytes, as in redis.conf. */
    public static String size(long bytes) {
        if (Math.abs(bytes) < 1024) {
            return bytes + " B";
        }
        double value = bytes / 1024.0;
        int unit = 0;
        while (Math.abs(value) >= 1023.5) {
            value /= 1024;
            unit++;
        }
        return String.format(Locale.ROOT, Math.abs(value) < 99.95 ? "%.1f %s" : "%.0f %s", value, SIZES[unit]);
    }

    /** {@code 85 ms}, {@code 4.2 s}, {@code 3 min 5 s}, {@code 2 h 10 min}, {@code 3 d 4 h} */
    public static String duration(long millis) {
        if (millis < 1000) {
            return millis + " ms";
        }
        if (millis < 9950) {
            long tenths = Math.round(millis / 100.0);
            return tenths / 10 + (tenths % 10 == 0 ? "" : "." + tenths % 10) + " s";
        }
        Duration time = Duration.ofSeconds(Math.round(millis / 1000.0));
        if (time.toDays() > 0) {
            return pair(time.toDays(), "d", time.toHoursPart(), "h");
        }
        if (time.toHours() > 0) {
            return pair(time.toHours(), "h", time.toMinutesPart(), "min");
        }
        return time.toMinutes() > 0
                ? pair(time.toMinutes(), "min", time.toSecondsPart(), "s")
                : time.toSeconds() + " s";
    }

    /** A share of 1 as a percentage that never rounds to none or all: {@code <0.1%}, {@code 4.2%}, {@code >99%}. */
    public static String percent(double share) {
        if (share > 0 && share < 0.001) {
            return "<0.1%";
        }
        if (share >= 0.995 && share < 1) {
            return ">99%";
        }
        return String.format(Locale.ROOT, share > 0 && share < 0.0995 ? "%.1f%%" : "%.0f%%", share * 100);
    }

    /** What holds the pace down, as a phrase: {@code limited by latency on ...}, {@code paused by the operator}. */
    public static String limit(String reason) {
        String lead = reason.startsWith("the limit") ? "at " : "limited by ";
        return reason.startsWith("paused") ? reason : lead + reason;
    }

    /** {@code 2026-03-01 02:00:05 UTC} */
    public static String time(long unixMillis) {
        return DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss 'UTC'", Locale.ROOT)
                .format(Instant.ofEpochMilli(unixMillis).atOffset(ZoneOffset.UTC));
    }

    private static String pair(long large, String largeUnit, long small, String smallUnit) {
        return large + " " + largeUnit + (small == 0 ? "" : " " + small + " " + smallUnit);
    }
}
