package dev.retag.cli.args;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What an option takes, and how that is read. Bad text throws {@link IllegalArgumentException}. */
enum Kind {
    SWITCH("true or false"),
    TEXT("some text"),
    /** Text that may be given more than once. */
    TEXTS("some text"),
    FILE("a file name"),
    COUNT("a whole number from 1 up, such as 5000"),
    /** Zero is the same as not given, so that it can override a variable. */
    RATE("a whole number such as 5000"),
    SIZE("a size such as 20MB (units: B, KB, MB, GB)"),
    DURATION("a duration above zero with its unit, such as 500ms, 10s, 30m or 1h30m"),
    DURATION_OR_OFF("off, or a duration above zero with its unit, such as 500ms, 10s, 30m or 1h30m"),
    RATIO("a number from 1 up, such as 1.5"),
    CHOICE("one of its choices");

    private static final String NUMBER = "(\\d{1,15}(?:\\.\\d{1,6})?)";
    private static final Pattern WHOLE = Pattern.compile("\\d{1,15}|\\d{1,3}([,_]\\d{3}){1,4}");
    private static final Pattern BYTES = Pattern.compile(NUMBER + " ?(?:([kmg])(?:i?b)?|b)?");
    private static final Pattern TIME = Pattern.compile(NUMBER + " ?(ms|min|s|m|h|d) ?");
    private static final Map<String, Long> MILLIS =
            Map.of("ms", 1L, "s", 1000L, "m", 60_000L, "min", 60_000L, "h", 3_600_000L, "d", 86_400_000L);
    private static final BigDecimal MAX_MILLIS =
            BigDecimal.valueOf(Duration.ofDays(365).toMillis());
    private static final BigDecimal MAX_BYTES = BigDecimal.valueOf(1L << 40);

    final String wanted;

    Kind(String wanted) {
        this.wanted = wanted;
    }

    boolean accepts(String text) {
        try {
            return switch (this) {
                case SWITCH -> isOn(text) || List.of("false", "no", "off", "0").contains(lower(text));
                case TEXT, TEXTS, FILE, CHOICE -> !text.isEmpty();
                case COUNT -> whole(text) > 0 && whole(text) <= Integer.MAX_VALUE;
                case RATE -> whole(text) <= Integer.MAX_VALUE;
                case SIZE -> bytes(text) >= 0;
                case DURATION -> !duration(text).isZero();
                case DURATION_OR_OFF -> text.equals("off") || DURATION.accepts(text);
                case RATIO -> text.strip().matches(NUMBER) && Double.parseDouble(text) >= 1;
            };
        } catch (IllegalArgumentException unreadable) {
            return false;
        }
    }

    static boolean isOn(String text) {
        return List.of("true", "yes", "on", "1").contains(lower(text));
    }

    static long whole(String text) {
        require(WHOLE.matcher(text.strip()).matches());
        return Long.parseLong(text.strip().replaceAll("[,_]", ""));
    }

    static long bytes(String text) {
        Matcher size = BYTES.matcher(lower(text));
        require(size.matches());
        int shift = size.group(2) == null ? 0 : 10 * (1 + "kmg".indexOf(size.group(2)));
        return atMost(MAX_BYTES, new BigDecimal(size.group(1)).multiply(BigDecimal.valueOf(1L << shift)));
    }

    static Duration duration(String text) {
        String rest = lower(text);
        BigDecimal millis = BigDecimal.ZERO;
        Matcher part = TIME.matcher(rest);
        for (int at = 0; at < rest.length(); at = part.end()) {
            require(part.region(at, rest.length()).lookingAt());
            BigDecimal unit = BigDecimal.valueOf(MILLIS.getOrDefault(part.group(2), 0L));
            millis = millis.add(new BigDecimal(part.group(1)).multiply(unit));
        }
        return Duration.ofMillis(atMost(MAX_MILLIS, millis));
    }

    /** Rounds up, so that a small limit never turns into 0, which means none. */
    private static long atMost(BigDecimal most, BigDecimal value) {
        require(value.compareTo(most) <= 0);
        return value.setScale(0, RoundingMode.UP).longValueExact();
    }

    private static String lower(String text) {
        return text.strip().toLowerCase(Locale.ROOT);
    }

    private static void require(boolean holds) {
        if (!holds) {
            throw new IllegalArgumentException();
        }
    }
}
