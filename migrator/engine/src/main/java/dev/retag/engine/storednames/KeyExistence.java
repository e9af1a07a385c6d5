package dev.retag.engine.storednames;

import dev.retag.client.names.Key;
import dev.retag.engine.redis.wire.Command;
import dev.retag.engine.redis.wire.ServerReply;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;

/** Answers the rewriter's questions about which keys exist, with one round trip for a whole page of elements. */
final class KeyExistence {
    private static final int MAX_REMEMBERED = 20_000;
    private static final int BATCH = 1_000;

    private final LiveKeys keys;
    private final boolean namesAreNew;
    private final Map<Key, Boolean> known = new HashMap<>();
    private final Set<Key> asked = new LinkedHashSet<>();

    KeyExistence(LiveKeys keys, boolean namesAreNew) {
        this.keys = keys;
        this.namesAreNew = namesAreNew;
    }

    /** Runs pure work, and runs it again with the answers for as long as it asks about names that are not known yet. */
    <T> T answering(Function<Predicate<Key>, T> work) {
        if (known.size() > MAX_REMEMBERED) {
            known.clear();
        }
        while (true) {
            asked.clear();
            T result = work.apply(this::guess);
            if (asked.isEmpty()) {
                return result;
            }
            List<Key> names = List.copyOf(asked);
            for (int from = 0; from < names.size(); from += BATCH) {
                List<Key> batch = names.subList(from, Math.min(names.size(), from + BATCH));
                lookUp(batch, false);
                lookUp(batch, true);
            }
        }
    }

    /** Yes is the guess, since it never ends the work on an element before its other questions are asked. */
    private boolean guess(Key name) {
        Boolean exists = known.get(name);
        if (exists == null) {
            asked.add(name);
        }
        return exists == null || exists;
    }

    private void lookUp(List<Key> names, boolean onTarget) {
        List<Key> here = new ArrayList<>();
        List<Command> commands = new ArrayList<>();
        for (Key name : names) {
            LiveKeys.Place place = keys.of(name, namesAreNew);
            if (place.onTarget() == onTarget) {
                here.add(name);
                commands.add(Command.of("EXISTS", place.key()));
            }
        }
        List<ServerReply> replies = keys.cluster(onTarget).callAll(commands);
        for (int i = 0; i < here.size(); i++) {
            // A word outside the user's key patterns is not one of the application's keys.
            known.put(
                    here.get(i),
                    !replies.get(i).isError("NOPERM") && replies.get(i).number() > 0);
        }
    }
}
