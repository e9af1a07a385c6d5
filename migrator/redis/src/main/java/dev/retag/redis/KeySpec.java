package dev.retag.redis;

import java.util.BitSet;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * Where some of a command's keys stand and what the command does to them, as in the server's key specifications.
 *
 * @param begin the index of the first key or of the count; with a keyword, where to look for that, negative from the end
 * @param keyword the word that the keys follow, in lower case, or empty
 * @param counted whether an argument gives the number of keys
 * @param a for a range, its last key from the first, negative from the end; else the count's index from the beginning
 * @param b for a range, the share of the arguments left that are keys, as in 2 for half; else the first key's index
 */
public record KeySpec(int begin, String keyword, boolean counted, int a, int b, int step, Use use) {
    public enum Use {
        READ,
        WRITE,
        /** A shard channel, which counts for the slot and is no key. */
        CHANNEL
    }

    static KeySpec range(int first, int last, int step, Use use) {
        return new KeySpec(first, "", false, last, 0, step, use);
    }

    static KeySpec at(int index, Use use) {
        return range(index, 0, 1, use);
    }

    static KeySpec countAt(int index, Use use) {
        return new KeySpec(index, "", true, 0, 1, 1, use);
    }

    static KeySpec after(String keyword, int from, int last, int share, Use use) {
        return new KeySpec(from, keyword, false, last, share, 1, use);
    }

    /** Whether this is the first argument alone. */
    public boolean isFirstArgument() {
        return begin == 1 && keyword.isEmpty() && !counted && a == 0;
    }

    /** One entry of a command's key specifications; null if the server cannot say where these keys are. */
    static @Nullable KeySpec read(ReplyTree entry, boolean commandOnlyReads) {
        ReplyTree begin = details(entry, "begin_search");
        ReplyTree find = details(entry, "find_keys");
        if (begin == null || find == null) {
            return null;
        }
        ReplyTree flagList = entry.field("flags");
        List<String> flags = flagList == null
                ? List.of()
                : flagList.items().stream().map(ReplyTree::text).toList();
        ReplyTree keyword = begin.field("keyword");
        boolean counted = find.field("keynumidx") != null;
        return new KeySpec(
                number(begin, keyword == null ? "index" : "startfrom"),
                keyword == null ? "" : keyword.text().toLowerCase(Locale.ROOT),
                counted,
                number(find, counted ? "keynumidx" : "lastkey"),
                number(find, counted ? "firstkey" : "limit"),
                Math.max(1, number(find, "keystep")),
                flags.contains("not_key")
                        ? Use.CHANNEL
                        : commandOnlyReads || flags.contains("RO") ? Use.READ : Use.WRITE);
    }

    private static @Nullable ReplyTree details(ReplyTree entry, String part) {
        ReplyTree described = entry.field(part);
        ReplyTree spec = described == null ? null : described.field("spec");
        return spec == null || spec.items().isEmpty() ? null : spec;
    }

    private static int number(ReplyTree fields, String name) {
        ReplyTree value = fields.field(name);
        return value == null ? 0 : (int) value.number();
    }

    /** Marks this spec's keys. It marks none of a command that the server will refuse for its count. */
    void mark(CommandWords words, BitSet positions) {
        int first = keyword.isEmpty() ? begin : afterKeyword(words);
        long last;
        if (first < 1) {
            return;
        } else if (counted) {
            long count = words.count(first + a);
            first += b;
            last = count > words.size() ? -1 : first + (count - 1) * step;
        } else if (a >= 0) {
            last = (long) first + a;
        } else {
            last = b > 1 ? first + (words.size() - first) / b + a : words.size() + a;
        }
        for (int at = first; at <= last && last < words.size(); at += step) {
            positions.set(at);
        }
    }

    private int afterKeyword(CommandWords words) {
        int direction = begin < 0 ? -1 : 1;
        for (int at = begin < 0 ? words.size() + begin : begin; at >= 1 && at < words.size(); at += direction) {
            if (words.is(at, keyword)) {
                return at + 1;
            }
        }
        return -1;
    }
}
