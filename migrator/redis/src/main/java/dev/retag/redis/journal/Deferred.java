package dev.retag.redis.journal;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/**
 * One command that follows its operation's main part. In an entry it is the words: the number of its own, "e" or "-",
 * the key, and its own.
 *
 * @param key one that it writes, as a {@link Header} has it
 * @param mustSucceed whether an error is a failure of the operation; not for a script's pcall
 */
public record Deferred(String key, boolean mustSucceed, List<String> words) {
    public static String write(List<Deferred> commands) {
        return commands.stream()
                .map(command -> CountedWords.write(List.of(
                                Integer.toString(command.words.size()), command.mustSucceed ? "e" : "-", command.key))
                        + CountedWords.write(command.words))
                .collect(Collectors.joining());
    }

    /** Throws {@link IllegalArgumentException} for any other text. */
    static List<Deferred> read(String text) {
        List<String> words = CountedWords.read(text);
        List<Deferred> commands = new ArrayList<>();
        for (int at = 0; at < words.size(); ) {
            int count = Integer.parseInt(words.get(at));
            if (count < 1 || count > words.size() - at - 3 || words.get(at + 2).isEmpty()) {
                throw new IllegalArgumentException("a command is cut off");
            }
            commands.add(new Deferred(
                    words.get(at + 2), words.get(at + 1).equals("e"), words.subList(at + 3, at + 3 + count)));
            at += 3 + count;
        }
        return commands;
    }
}
