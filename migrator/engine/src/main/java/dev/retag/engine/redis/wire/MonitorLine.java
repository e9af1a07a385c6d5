package dev.retag.engine.redis.wire;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.retag.client.names.Key;
import dev.retag.redis.CommandWords;
import java.util.Arrays;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** One line of MONITOR: {@code 1700000000.123456 [0 10.0.0.5:4242] "GET" "name"}. Arguments decode on demand. */
public final class MonitorLine implements CommandWords {
    /** Searched for, not anchored: a saved line may start with a byte order mark, a "+" or a logger's prefix. */
    private static final Pattern HEAD = Pattern.compile("\\d{1,12}\\.\\d{3,9} \\[(\\d{1,9}) ([^\"]+?)] (?=\")");

    private static final int LONGEST_HEAD = 300;
    private static final int LONGEST_WORD = 64;

    private final byte[] line;

    private final int database;
    private final String client;
    private final int[] quotes;
    private final String command;

    private MonitorLine(byte[] line, int database, String client, int[] quotes) {
        this.line = line;

        this.database = database;
        this.client = client;
        this.quotes = quotes;
        this.command = word(0);
    }

    /** Null if this is not MONITOR output. A line that was cut off keeps its whole arguments. */
    public static @Nullable MonitorLine parse(byte[] line) {
        Matcher head = HEAD.matcher(new String(line, 0, Math.min(line.length, LONGEST_HEAD), ISO_8859_1));
        if (!head.find()) {
            return null;
        }
        int[] quotes = new int[8];
        int found = 0;
        int at = head.end();
        while (at < line.length) {
            if (line[at] == '"') {
                if (found == quotes.length) {
                    quotes = Arrays.copyOf(quotes, 2 * found);
                }
                quotes[found++] = at;
            }
            at += line[at] == '\\' ? 2 : 1;
        }
        if (found < 2) {
            return null;
        }

        return new MonitorLine(
                line, Integer.parseInt(head.group(1)), head.group(2), Arrays.copyOf(quotes, found - found % 2));
    }

    /** The server's clock when it ran the command, in milliseconds. */
    public long millis() {
        String head = new String(line, 0, Math.min(line.length, LONGEST_HEAD), ISO_8859_1);
        String found = HEAD.matcher(head).results().findFirst().orElseThrow().group();
        int point = found.indexOf('.');
        return Long.parseLong(found.substring(0, point) + found.substring(point + 1, point + 4));
    }

    public int database() {
        return database;
    }

    public String client() {
        return client;
    }

    public boolean isFromScript() {
        return client.equals("lua");
    }

    /** In upper case. */
    public String command() {
        return command;
    }

    /** The number of arguments, the command's name included. */
    @Override
    public int size() {
        return quotes.length / 2;
    }

    @Override
    public boolean is(int index, String word) {
        return word(index).equalsIgnoreCase(word);
    }

    @Override
    public int nameHash() {
        return command.toLowerCase(Locale.ROOT).hashCode();
    }

    @Override
    public Key argument(int index) {
        int start = quotes[2 * index] + 1;
        return Key.parse(new String(line, start, quotes[2 * index + 1] - start, ISO_8859_1));
    }

    /** An argument as an upper-case keyword or a number; empty if there is none so short. */
    public String word(int index) {
        if (index >= size() || quotes[2 * index + 1] - quotes[2 * index] > LONGEST_WORD) {
            return "";
        }
        return argument(index).toString().toUpperCase(Locale.ROOT);
    }
}
