package dev.retag.redis.journal;

import dev.retag.client.names.Slots;
import dev.retag.redis.Tree;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Writers that die and freeze, recoveries, failovers that bring entries back, and switches, in random order. It runs the
 * real {@link Entry}, {@link Part} and {@link Recovery} on a model of the nodes and their scripts. Each operation appends
 * its id to a log of another tag, which must end with every id once, in the order of each main tag.
 */
final class JournalSimulation implements JournalNodes {
    enum Sabotage {
        NONE,
        /** The entry is written a step after the main part. */
        JOURNAL_LATER,
        NO_MARKER,
        NO_ORDER,
        NO_DEADLINE,
        /** The guard does not look at the claim. */
        NO_CLAIM,
        /** The guard takes anybody's claim for the sender's own. */
        ANY_CLAIM,
        /** Markers are deleted before the writer's record calls the entry closed. */
        MARKERS_BEFORE_RECORD,
        SWITCH_WITH_ENTRIES_OPEN
    }

    private static final String SECRET = "secret";
    private static final int MAX_WRITERS = 10;
    private static final Tree OK = new Tree("OK");

    private record Written(int place, Header header, String commands) {}

    private final Random random;
    private final Sabotage sabotage;
    private final Map<Integer, List<Written>> journals = new HashMap<>();
    private final Map<String, Map<String, String>> hashes = new HashMap<>();
    private final Map<String, List<String>> logs = new HashMap<>();
    private final Map<Integer, List<String>> ran = new HashMap<>();
    private final List<Written> closedLately = new ArrayList<>();

    /** What a frozen sender will still deliver. */
    private final List<List<List<String>>> delayed = new ArrayList<>();

    private final List<Writer> writers = new ArrayList<>();
    private String liveLog;
    private long now;
    private int depth;

    JournalSimulation(long seed, Sabotage sabotage) {
        this.random = new Random(seed);
        this.sabotage = sabotage;
        this.liveLog = log(5);
    }

    private static String log(int slot) {
        return "log{" + Slots.tagOf(slot) + "}";
    }

    /** One operation, as a proxy carries it out. */
    private final class Writer {
        final String name = "w" + writers.size();
        final String id = name + "-0";
        final int place = random.nextInt(2);
        final Written written;
        Entry entry;
        boolean allAnswered = true;
        int step;

        Writer() {
            String key = "h" + liveLog;
            String commands = Deferred.write(List.of(new Deferred(key, true, List.of("RPUSH", liveLog, id))));
            written = new Written(
                    place,
                    new Header(id, WriterRecord.sign(WriterRecord.signer(SECRET), id, commands), 0, List.of(key)),
                    commands);
            publish(Set.of(0L));
            ran.computeIfAbsent(place, any -> new ArrayList<>()).add(id);
            if (sabotage != Sabotage.JOURNAL_LATER) {
                advance();
            }
        }

        void publish(Set<Long> open) {
            hash(JournalKeys.records(JournalKeys.RECORD_SLOTS.get(0)))
                    .put(name, new WriterRecord(SECRET, step, 1, 0, open).text());
        }

        boolean isDone() {
            return step > 4;
        }

        void advance() {
            boolean early = sabotage == Sabotage.MARKERS_BEFORE_RECORD;
            if (step == 0) {
                journal(place).add(written);
                entry = Entry.read(place, run(Entry.reading(place, id)).items());
            } else if (step == 1 && !landed()) {
                return;
            } else if (step == 2) {
                run(Entry.closing(place, written.header()));
            } else if (step == (early ? 4 : 3)) {
                publish(Set.of());
            } else if (step == (early ? 3 : 4) && allAnswered) {
                new Recovery(JournalSimulation.this)
                        .deleteMarkers(
                                Map.of(Header.placeOf(written.header().keys().get(0)), List.of(id)));
            }
            step++;
        }

        private boolean landed() {
            Part part = entry.parts().get(0);
            List<List<String>> sent = part.guarded(Part.AS_WRITER, part.transaction());
            if (random.nextInt(5) == 0) {
                delayed.add(sent);
                allAnswered = false;
                return false;
            }
            List<Tree> replies = deliver(sent);
            Part.Outcome outcome = Part.outcome(replies.get(1), replies.get(replies.size() - 1));
            Entry again = outcome == Part.Outcome.READ_AGAIN
                    ? Entry.read(place, run(Entry.reading(place, id)).items())
                    : entry;

            entry = again == null ? entry : again;
            return again == null || outcome != Part.Outcome.READ_AGAIN;
        }
    }

    /** Null if every promise held. */
    String play() {
        for (int step = 0; step < 60; step++) {
            disturb();
        }
        settle();
        while (!delayed.isEmpty()) {
            deliver(delayed.remove(0));
        }
        List<String> log = logs.getOrDefault(liveLog, List.of());
        return ran.values().stream()
                .filter(ids -> !log.stream().filter(ids::contains).toList().equals(ids))
                .map(ids -> ids + " ran, and the log is " + log)
                .findFirst()
                .orElse(null);
    }

    private void disturb() {
        List<Writer> busy = writers.stream().filter(writer -> !writer.isDone()).toList();
        int choice = random.nextInt(depth > 0 ? 15 : 20);
        if (choice < 3 && writers.size() < MAX_WRITERS) {
            writers.add(new Writer());
        } else if (choice < 12 && !busy.isEmpty()) {
            busy.get(random.nextInt(busy.size())).advance();
        } else if (choice == 12 && !busy.isEmpty()) {
            busy.get(random.nextInt(busy.size())).step = Integer.MAX_VALUE;
        } else if (choice == 13 && !delayed.isEmpty()) {
            deliver(delayed.remove(random.nextInt(delayed.size())));
        } else if (choice == 14 && !closedLately.isEmpty()) {
            Written back = closedLately.remove(0);
            journal(back.place()).add(0, back);
        } else if (choice == 15 || choice == 16) {
            depth++;
            int place = random.nextInt(2);
            for (int recovery = random.nextInt(3); recovery >= 0; recovery--) {
                new Recovery(this).finish(place, header -> random.nextInt(4) > 0);
            }
            depth--;
        } else if (choice == 19) {
            // A failover loses the last claims.
            hash(JournalKeys.markers(5 + random.nextInt(2)))
                    .keySet()
                    .removeIf(field -> field.startsWith(JournalKeys.claim("")));
        } else if (choice == 17) {
            forgetOldMarkers();
        } else if (choice == 18) {
            switchNames();
        }
    }

    /** An hour on, no failover brings back what was closed before. */
    private void forgetOldMarkers() {
        now += 3600;
        closedLately.clear();
        Set<String> open = journals.values().stream()
                .flatMap(List::stream)
                .map(each -> each.header().id())
                .collect(Collectors.toSet());
        IntStream.of(5, 6)
                .forEach(slot -> hash(JournalKeys.markers(slot)).keySet().retainAll(open));
    }

    /** Those that do not drain are dropped and fenced. A switch waits for the replicas. */
    private void switchNames() {
        writers.forEach(writer -> writer.step = writer.step == 0 ? 0 : Integer.MAX_VALUE);
        if (sabotage != Sabotage.SWITCH_WITH_ENTRIES_OPEN) {
            settle();
        }
        closedLately.clear();
        String next = liveLog.equals(log(5)) ? log(6) : log(5);
        logs.put(next, new ArrayList<>(logs.getOrDefault(liveLog, List.of())));
        liveLog = next;
    }

    private void settle() {
        int before = depth;
        depth = -1;
        IntStream.range(0, 2).forEach(place -> new Recovery(this).finish(place, header -> true));
        depth = before;
    }

    private List<Written> journal(int place) {
        return journals.computeIfAbsent(place, any -> new ArrayList<>());
    }

    private Map<String, String> hash(String key) {
        return hashes.computeIfAbsent(key, any -> new HashMap<>());
    }

    @Override
    public int places() {
        return Slots.COUNT;
    }

    /** The writer that was taken for dead wakes up, and goes as far as it can. */
    private void finishWriter(String id) {
        Writer writer =
                writers.stream().filter(each -> each.id.equals(id)).findFirst().orElseThrow();
        for (int step = 0; step < 5 && !writer.isDone(); step++) {
            writer.advance();
        }
    }

    /** A recovery may be overtaken between any two of its calls. */
    private void meanwhile() {
        while (depth == 1 && random.nextInt(5) < 2) {
            depth++;
            disturb();
            depth--;
        }
    }

    @Override
    public List<Tree> each(List<Placed> commands) {
        meanwhile();
        return commands.stream().map(command -> run(command.words())).toList();
    }

    @Override
    public List<Tree> together(int place, List<List<String>> commands) {
        if (depth == 1 && random.nextInt(3) == 0) {
            finishWriter(commands.get(1).get(4));
        } else if (random.nextBoolean()) {
            meanwhile();
        }
        List<String> last = commands.get(commands.size() - 1);
        if (last.get(0).equals("EVAL")) {
            List<Tree> replies = deliver(commands.subList(0, commands.size() - 1));
            replies.add(new Tree(hash(last.get(3)).computeIfAbsent(last.get(4), any -> last.get(5))));
            return replies;
        }
        if (depth == 1 && random.nextInt(3) == 0) {
            delayed.add(commands);
            return Collections.nCopies(commands.size(), Tree.error("ERR lost"));
        }
        return deliver(commands);
    }

    /** WATCH, the guard, MULTI, the commands and EXEC. */
    private List<Tree> deliver(List<List<String>> commands) {
        List<String> guard = commands.get(1);
        String verdict = verdict(guard);
        List<Tree> replies = new ArrayList<>(Collections.nCopies(commands.size(), OK));
        replies.set(1, new Tree(verdict));
        replies.set(
                commands.size() - 1,
                verdict.equals("go")
                        ? Tree.of(commands.subList(3, commands.size() - 1).stream()
                                .map(this::run)
                                .toArray())
                        : Tree.NIL);
        return replies;
    }

    /** guard.lua. */
    private String verdict(List<String> guard) {
        Map<String, String> markers = hash(guard.get(3));
        String id = guard.get(4);
        String claim = guard.get(6);
        String stored = markers.get(JournalKeys.claim(id));
        boolean claimed = sabotage == Sabotage.ANY_CLAIM ? stored != null : claim.equals(stored);
        if (markers.containsKey(id) && sabotage != Sabotage.NO_MARKER) {
            return "landed";
        }
        if (!claim.equals(Part.AS_WRITER) && !claimed && sabotage != Sabotage.NO_CLAIM) {
            return "unclaimed";
        }
        if (now > Long.parseLong(guard.get(5)) && sabotage != Sabotage.NO_DEADLINE) {
            return "late";
        }
        boolean inOrder = markers.keySet().containsAll(guard.subList(7, guard.size()));
        return inOrder || sabotage == Sabotage.NO_ORDER ? "go" : "early";
    }

    private Tree run(List<String> words) {
        switch (words.get(0)) {
            case "RPUSH" ->
                logs.computeIfAbsent(words.get(1), any -> new ArrayList<>()).add(words.get(2));
            case "HSET" -> hash(words.get(1)).put(words.get(2), words.get(3));
            case "HDEL" -> words.stream().skip(2).forEach(hash(words.get(1))::remove);
            case "HGETALL" -> {
                return Tree.of(hash(words.get(1)).entrySet().stream()
                        .flatMap(field -> Stream.of(field.getKey(), field.getValue()))
                        .toArray());
            }
            case "LRANGE" -> {
                return headers(journal(JournalKeys.slotOf(words.get(1))));
            }
            default -> {
                return script(words);
            }
        }
        return OK;
    }

    private static Tree headers(List<Written> entries) {
        return Tree.of(entries.stream().map(each -> each.header().text()).toArray());
    }

    /** read.lua and close.lua. */
    private Tree script(List<String> words) {
        List<Written> journal = journal(JournalKeys.slotOf(words.get(3)));
        Written found = journal.stream()
                .filter(each -> each.header().text().startsWith(words.get(5)))
                .findFirst()
                .orElse(null);
        if (words.get(1).contains("LREM")) {
            if (journal.remove(found)) {
                closedLately.add(found);
            }
            return OK;
        }

        return found == null
                ? Tree.of()
                : Tree.of(
                        now,
                        Entry.PREFIX + found.commands(),
                        found.header().text(),
                        headers(journal.subList(0, journal.indexOf(found))));
    }
}
