package dev.retag.redis.journal;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.retag.client.names.Key;
import dev.retag.redis.ReplyTree;
import java.util.Collection;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The journal as {@code status} shows it.
 *
 * @param split how many operations the proxies of the last day have split
 * @param open the entries that are open
 * @param failed the parts that could never land, and are kept
 * @param failures some of those: the error's code, the command and its key
 */
public record JournalStatus(long split, int open, long oldestOpenMs, long failed, List<String> failures) {
    private static final int EXAMPLES = 5;

    /** Null if no proxy has ever had a plan with independent keys. */
    public static @Nullable JournalStatus read(JournalNodes nodes, long nowMs) {
        Collection<WriterRecord> writers =
                new WriterRecords(nodes).read().newest().values();
        int slot = JournalKeys.slotOf(JournalKeys.FAILED);
        ReplyTree kept = nodes.one(slot, List.of("HLEN", JournalKeys.FAILED));
        if (kept.isError() || (writers.isEmpty() && kept.number() == 0)) {
            return null;
        }
        ReplyTree more = nodes.one(slot, List.of("HGET", JournalKeys.FAILED, "more"));
        ReplyTree page =
                nodes.one(slot, List.of("HSCAN", JournalKeys.FAILED, "0", "COUNT", Integer.toString(EXAMPLES)));
        List<? extends ReplyTree> fields =
                page.isError() ? List.of() : page.items().get(1).items();
        List<Header> open = new Recovery(nodes).sweep(header -> false).open();
        return new JournalStatus(
                writers.stream().mapToLong(WriterRecord::operations).sum(),
                open.size(),
                open.stream()
                        .mapToLong(header -> Math.max(0, nowMs - header.writtenAtMs()))
                        .max()
                        .orElse(0),
                kept.number() + (more.isNil() || more.isError() ? 0 : more.number() - 1),
                IntStream.range(0, fields.size() / 2)
                        .filter(i -> !fields.get(2 * i).raw().equals("more"))
                        .mapToObj(i -> describe(fields.get(2 * i + 1).raw()))
                        .distinct()
                        .limit(EXAMPLES)
                        .toList());
    }

    /** An error's text and a command's arguments may hold values, and are left out. */
    private static String describe(String kept) {
        try {
            List<String> words = CountedWords.read(kept);
            return shown(words.get(2).split(" ", 2)[0])
                    + Deferred.read(words.get(3)).stream()
                            .reduce((first, last) -> last)
                            .map(command -> ": " + shown(command.words().get(0)) + " "
                                    + shown(command.key().substring(1)))
                            .orElse("");
        } catch (IllegalArgumentException | IndexOutOfBoundsException e) {
            return "one that cannot be read";
        }
    }

    private static Key shown(String text) {
        return Key.of(text.getBytes(ISO_8859_1));
    }
}
