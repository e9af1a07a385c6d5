package dev.retag.redis;

import dev.retag.client.names.Key;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** A command whose words are divided by spaces. */
public record Line(List<String> words) implements CommandWords {
    /** As Redis 6.2 describes commands, with no key specifications. */
    public static final CommandTable TABLE = new CommandTable(Tree.of(Stream.of(
                    "get readonly 1 1 1",
                    "exists readonly 1 -1 1",
                    "set write 1 1 1",
                    "incr write 1 1 1",
                    "del write 1 -1 1",
                    "mset write 1 -1 2",
                    "msetnx write 1 -1 2",
                    "rename write 1 2 1",
                    "blpop write 1 -2 1",
                    "sunionstore write 1 -1 1",
                    "sort movablekeys 1 1 1",
                    "xread movablekeys 0 0 0",
                    "zunionstore movablekeys 1 1 1",
                    "eval movablekeys 0 0 0",
                    "JSON.MGET readonly 1 1 1",
                    "CMS.MERGE write 1 1 1",
                    "ping fast 0 0 0",
                    "publish fast 0 0 0",
                    "keys readonly 0 0 0")
            .map(entry -> entry.split(" ", -1))
            .map(entry -> Tree.of(entry[0], -1, Tree.of(entry[1]), entry[2], entry[3], entry[4]))
            .toArray()));

    public Line(String text) {
        this(List.of(text.split(" ", -1)));
    }

    @Override
    public int size() {
        return words.size();
    }

    @Override
    public Key argument(int index) {
        return Key.of(words.get(index));
    }

    @Override
    public boolean is(int index, String word) {
        return index < size() && words.get(index).equalsIgnoreCase(word);
    }

    @Override
    public int nameHash() {
        return words.get(0).toLowerCase(Locale.ROOT).hashCode();
    }
}
