package dev.retag.it.simulation;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.SplittableRandom;

/** Simulated time, in nanoseconds, and the one source of chance. Everything runs on the calling thread. */
final class World {
    static final long MS = 1_000_000;

    private record Event(long time, long order, Runnable action) {}

    private record Note(long time, String format, List<Object> arguments) {}

    private final SplittableRandom random;
    private final PriorityQueue<Event> events =
            new PriorityQueue<>(Comparator.comparingLong(Event::time).thenComparingLong(Event::order));
    private final List<Note> notes = new ArrayList<>();
    private long now;
    private long scheduled;

    World(long seed) {
        random = new SplittableRandom(seed);
    }

    long now() {
        return now;
    }

    void after(long delay, Runnable action) {
        events.add(new Event(now + delay, scheduled++, action));
    }

    /** Lets everyone else act for this long. The coordinator's blocking calls are where this happens. */
    void elapse(long duration) {
        long end = now + duration;
        while (!events.isEmpty() && events.peek().time() <= end) {
            Event event = events.remove();
            now = event.time();
            event.action().run();
        }
        now = end;
    }

    boolean chance(double probability) {
        return random.nextDouble() < probability;
    }

    long upTo(long bound) {
        return random.nextLong(bound + 1);
    }

    <T> T oneOf(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    /** One way over a healthy network. */
    long latency() {
        return MS / 10 + upTo(chance(0.1) ? 5 * MS : MS);
    }

    void note(String format, Object... arguments) {
        notes.add(new Note(now, format, List.of(arguments)));
    }

    List<String> trace() {
        return notes.stream()
                .map(note -> "%9.1f ms  ".formatted((double) note.time() / MS)
                        + note.format().formatted(note.arguments().toArray()))
                .toList();
    }
}
