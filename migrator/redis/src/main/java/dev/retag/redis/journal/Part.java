package dev.retag.redis.journal;

import dev.retag.redis.ReplyTree;
import dev.retag.redis.lua.LuaFiles;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The commands of one entry that go to one slot. They run in a transaction that also leaves a marker there, behind a
 * guard that stops it if the marker is there already. So a part can be sent any number of times, by anyone.
 * The entry's writer deletes the marker once its own attempts are over. It cannot know of other senders' attempts, so
 * those need a claim, which goes with the marker.
 *
 * @param indexes which of the entry's commands
 * @param after the earlier entries that write one of its keys, and so must land first
 */
public record Part(Entry entry, int place, List<Integer> indexes, Set<String> after) {
    /** How long after an entry was read its parts may still land. It bounds what a frozen sender can do. */
    static final Duration DEADLINE = Duration.ofMinutes(5);

    private static final String GUARD = LuaFiles.oneLine(Part.class, "guard.lua");
    private static final String CLAIM = LuaFiles.oneLine(Part.class, "claim.lua");
    private static final String KEEP = LuaFiles.oneLine(Part.class, "keep.lua");
    private static final int MAX_KEPT = 10_000;

    /** Stands for the claim in an attempt of the entry's own writer. */
    public static final String AS_WRITER = "";

    public enum Outcome {
        /** By this attempt. The EXEC has its replies. */
        LANDED,
        LANDED_BEFORE,
        /** The entry must be read again: an earlier one has not landed, or the deadline has passed. */
        READ_AGAIN,
        /** It was turned away for a reason that passes, or nobody knows. */
        TRY_AGAIN,
        /** The node will never queue it. */
        REFUSED
    }

    private String deadline() {
        return Long.toString(entry.readAt() + DEADLINE.toSeconds());
    }

    /** Its reply is the claim to give to {@link #guard}. */
    List<String> claiming() {
        return List.of(
                "EVAL",
                CLAIM,
                "1",
                JournalKeys.markers(place),
                JournalKeys.claim(entry.header().id()),
                deadline() + " " + UUID.randomUUID());
    }

    /** WATCH, the guard, MULTI, these commands and EXEC. */
    List<List<String>> guarded(String claim, List<List<String>> commands) {
        return Stream.of(List.of(watch(), guard(claim), List.of("MULTI")), commands, List.of(List.of("EXEC")))
                .flatMap(List::stream)
                .toList();
    }

    /** Goes first, on the connection of the transaction. */
    public List<String> watch() {
        return List.of("WATCH", JournalKeys.markers(place));
    }

    /** Goes between the WATCH and the MULTI. */
    public List<String> guard(String claim) {
        List<String> words = new ArrayList<>(List.of(
                "EVAL", GUARD, "1", JournalKeys.markers(place), entry.header().id(), deadline(), claim));
        words.addAll(after);
        return words;
    }

    /** What stands between MULTI and EXEC. The marker comes last. */
    public List<List<String>> transaction() {
        List<List<String>> commands = new ArrayList<>();
        indexes.forEach(index -> commands.add(entry.commands().get(index).words()));
        commands.add(List.of("HSET", JournalKeys.markers(place), entry.header().id(), deadline()));
        return commands;
    }

    /** @param exec the reply to EXEC, or the first error in queueing if there was one */
    public static Outcome outcome(ReplyTree guard, ReplyTree exec) {
        if (!exec.isError() && !exec.isNil()) {
            return Outcome.LANDED;
        }
        String verdict = guard.isError() ? "" : guard.text();
        if (verdict.equals("landed")) {
            return Outcome.LANDED_BEFORE;
        }
        if (verdict.equals("early") || verdict.equals("late")) {
            return Outcome.READ_AGAIN;
        }
        return exec.isError() && exec.error().matches("(?s)(NOPERM|CROSSSLOT|ERR unknown|ERR wrong number).*")
                ? Outcome.REFUSED
                : Outcome.TRY_AGAIN;
    }

    /** The first error of a command that must succeed, among the replies of a part that has landed. */
    public Optional<String> failure(List<? extends ReplyTree> replies) {
        return IntStream.range(0, indexes.size())
                .filter(i -> replies.get(i).isError()
                        && entry.commands().get(indexes.get(i)).mustSucceed())
                .mapToObj(i -> replies.get(i).error())
                .findFirst();
    }

    /** Stores it in {@link JournalKeys#FAILED}, as the words: 1, its entry's time, the error, and its commands. */
    public List<String> keeping(String error) {
        String commands =
                Deferred.write(indexes.stream().map(entry.commands()::get).toList());
        String value =
                CountedWords.write(List.of("1", Long.toString(entry.header().writtenAtMs()), error, commands));
        return List.of(
                "EVAL",
                KEEP,
                "1",
                JournalKeys.FAILED,
                entry.header().id() + " " + place,
                value,
                Integer.toString(MAX_KEPT));
    }
}
