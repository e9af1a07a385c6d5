package dev.retag.redis.journal;

import dev.retag.redis.ReplyTree;
import java.util.List;

/** The clusters, for blocking calls as retag's own user. A failure comes as an error reply, or is thrown. */
public interface JournalNodes {
    /** A command whose key is in this place. */
    record Placed(int place, List<String> words) {}

    /** How many places can have entries: the number of slots, or twice that with a target cluster. */
    int places();

    /** Commands that are safe to repeat and do not depend on each other. Redirects are followed. */
    List<? extends ReplyTree> each(List<Placed> commands);

    /** Down one connection to the place's owner, in order, and once. */
    List<? extends ReplyTree> together(int place, List<List<String>> commands);

    default ReplyTree one(int place, List<String> command) {
        return each(List.of(new Placed(place, command))).get(0);
    }
}
