package dev.retag.redis.journal;

import static java.util.Objects.requireNonNull;

import dev.retag.redis.ReplyTree;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntConsumer;
import java.util.function.IntFunction;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Finishes open entries. It is safe at any time, and beside their writers: a part lands once whoever sends it. */
public final class Recovery {
    private static final int BATCH = 2048;

    /** Past its attempt's deadline, and any difference between the nodes' clocks. */
    private static final Duration MARKER_KEPT = Duration.ofMinutes(25);

    /**
     * What a sweep has found.
     *
     * @param open the entries that it did not finish
     * @param complete whether every slot could be read
     */
    public record Sweep(List<Header> open, boolean complete) {}

    private final JournalNodes nodes;

    public Recovery(JournalNodes nodes) {
        this.nodes = nodes;
    }

    /** Looks in every slot, and finishes the entries that are chosen. */
    public Sweep sweep(Predicate<Header> chosen) {
        List<Header> open = new ArrayList<>();
        boolean[] complete = {true};
        boolean listed = forEachUsed("LLEN", JournalKeys::journal, place -> {
            Sweep slot = finish(place, chosen);
            open.addAll(slot.open());
            complete[0] &= slot.complete();
        });
        return new Sweep(open, listed && complete[0]);
    }

    private boolean forEachUsed(String count, IntFunction<String> key, IntConsumer action) {
        boolean complete = true;
        for (int first = 0; first < nodes.places(); first += BATCH) {
            List<? extends ReplyTree> sizes = nodes.each(IntStream.range(first, first + BATCH)
                    .mapToObj(place -> new JournalNodes.Placed(place, List.of(count, key.apply(place))))
                    .toList());
            for (int i = 0; i < BATCH; i++) {
                complete &= !sizes.get(i).isError();
                if (!sizes.get(i).isError() && sizes.get(i).number() > 0) {
                    action.accept(first + i);
                }
            }
        }
        return complete;
    }

    /** The same for one slot. Its entries are taken oldest first. */
    public Sweep finish(int place, Predicate<Header> chosen) {
        ReplyTree list = nodes.one(place, List.of("LRANGE", JournalKeys.journal(place), "0", "-1"));
        return list.isError()
                ? new Sweep(List.of(), false)
                : new Sweep(
                        Entry.headers(list).stream()
                                .filter(header -> !chosen.test(header) || !finish(place, header))
                                .toList(),
                        true);
    }

    private boolean finish(int place, Header header) {
        ReplyTree stored = nodes.one(place, Entry.reading(place, header.id()));
        if (stored.isError()) {
            return false;
        }
        WriterRecords.View records = new WriterRecords(nodes).read();
        WriterRecord writer = records.newest().get(header.writer());
        if (stored.items().isEmpty() || (writer != null && writer.hasClosed(header))) {
            return close(place, header);
        }
        Entry entry;
        try {
            entry = requireNonNull(Entry.read(place, stored.items()));
        } catch (IllegalArgumentException e) {
            Part nothing = new Part(new Entry(place, header, List.of(), 0, List.of()), place, List.of(), Set.of());
            return keep(nothing, "DAMAGED " + e.getMessage()) && close(place, header);
        }
        if (writer == null && records.unread() > 0) {
            return false;
        }
        boolean signed = writer != null && writer.hasSigned(entry);
        boolean done = true;
        for (Part part : entry.parts()) {
            done &= signed ? land(part) : keep(part, "UNSIGNED no proxy that is known has written this entry");
        }
        return done && close(place, header);
    }

    /** One that retag's own user may not land stays open, for a proxy or a runner that may. */
    private boolean land(Part part) {
        if (part.place() >= nodes.places()) {
            return false;
        }
        // The guard is tried alone first. A user who may not run it must not go on to the transaction.
        List<List<String>> first = new ArrayList<>(part.guarded(Part.AS_WRITER, List.of()));
        first.add(part.claiming());
        List<? extends ReplyTree> trial = nodes.together(part.place(), first);
        if (trial.stream().anyMatch(ReplyTree::isError) || !trial.get(1).text().equals("go")) {
            return !trial.get(1).isError() && trial.get(1).text().equals("landed");
        }
        String claim = trial.get(trial.size() - 1).raw();
        // The writer deletes a marker only after its record calls the entry closed. So either the record says so now,
        // or
        // the deletion is still to come, and will take the claim with it.
        Header header = part.entry().header();
        WriterRecords.View records = new WriterRecords(nodes).read();
        WriterRecord writer = records.newest().get(header.writer());
        if (writer != null && writer.hasClosed(header)) {
            return true;
        }
        if (writer == null || records.unread() > WriterRecords.SPARE_COPIES) {
            return false;
        }
        List<? extends ReplyTree> replies = nodes.together(part.place(), part.guarded(claim, part.transaction()));
        ReplyTree exec = replies.stream()
                .skip(3)
                .<ReplyTree>map(reply -> reply)
                .filter(ReplyTree::isError)
                .findFirst()
                .orElse(replies.get(replies.size() - 1));
        return switch (Part.outcome(replies.get(1), exec)) {
            case LANDED ->
                part.failure(exec.items()).map(error -> keep(part, error)).orElse(true);
            case LANDED_BEFORE -> true;
            case REFUSED -> !exec.error().startsWith("NOPERM") && keep(part, exec.error());
            case READ_AGAIN, TRY_AGAIN -> false;
        };
    }

    private boolean keep(Part part, String error) {
        return !nodes.one(JournalKeys.slotOf(JournalKeys.FAILED), part.keeping(error))
                .isError();
    }

    private boolean close(int place, Header header) {
        return !nodes.one(place, Entry.closing(place, header)).isError();
    }

    /** Deletes the markers that their writers have left, once no sender can need them. The sweep must be complete. */
    public void deleteOldMarkers(Sweep before) {
        Set<String> open = before.open().stream().map(Header::id).collect(Collectors.toSet());
        forEachUsed("HLEN", JournalKeys::markers, place -> {
            List<? extends ReplyTree> replies =
                    nodes.together(place, List.of(List.of("TIME"), List.of("HGETALL", JournalKeys.markers(place))));
            if (replies.stream().anyMatch(ReplyTree::isError)) {
                return;
            }
            long oldest = replies.get(0).items().get(0).number() - MARKER_KEPT.toSeconds();
            List<? extends ReplyTree> fields = replies.get(1).items();
            List<String> old = IntStream.range(0, fields.size() / 2)
                    .filter(i -> endedBefore(fields.get(2 * i + 1).raw(), oldest))
                    .mapToObj(i -> fields.get(2 * i).raw())
                    .filter(id -> !open.contains(id))
                    .toList();
            deleteMarkers(Map.of(place, old));
        });
    }

    private static boolean endedBefore(String marker, long seconds) {
        String deadline = marker.split(" ", 2)[0];
        return deadline.matches("\\d{1,18}") && Long.parseLong(deadline) < seconds;
    }

    /**
     * Deletes each marker and its claim in one command.
     *
     * @param ids by place
     */
    public void deleteMarkers(Map<Integer, List<String>> ids) {
        List<JournalNodes.Placed> commands = new ArrayList<>();
        ids.forEach((place, all) -> {
            for (int first = 0; first < all.size(); first += BATCH) {
                List<String> words = new ArrayList<>(List.of("HDEL", JournalKeys.markers(place)));
                all.subList(first, Math.min(all.size(), first + BATCH))
                        .forEach(id -> Collections.addAll(words, id, JournalKeys.claim(id)));
                commands.add(new JournalNodes.Placed(place, words));
            }
        });
        nodes.each(commands);
    }
}
