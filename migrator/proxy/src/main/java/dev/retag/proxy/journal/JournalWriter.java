package dev.retag.proxy.journal;

import dev.retag.redis.journal.Header;
import dev.retag.redis.journal.JournalKeys;
import dev.retag.redis.journal.WriterRecord;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.crypto.Mac;

/** Numbers and signs this proxy's entries, and knows which are open. Any thread may use it. */
public final class JournalWriter {
    /** An entry that is about to be written, or may be. */
    public record NewEntry(int place, long number, Header header) {
        /** The argument from which journal.lua writes the entry. */
        public String forScript(String checks) {
            String start = header.text();
            return JournalKeys.commands(place, header.id()) + " " + start.length() + " " + start + checks;
        }
    }

    /** @param leftAt when its operation stopped seeing to it, or 0 */
    record Open(int place, long openedAt, long leftAt) {}

    /** The markers of a closed entry that can go. */
    record Closed(String id, List<Integer> places) {}

    private final String name;
    private final String secret;
    private final ThreadLocal<Mac> signer;
    private final Map<Long, Open> open = new HashMap<>();
    private final Set<Long> absent = new HashSet<>();
    private List<Closed> closed = new ArrayList<>();
    private final Set<Integer> suspects = ConcurrentHashMap.newKeySet();
    private long next;
    private long operations;
    private long lastRecordMs;
    private volatile boolean denied;

    public JournalWriter() {
        byte[] random = new byte[24];
        new SecureRandom().nextBytes(random);
        name = HexFormat.of().formatHex(random, 0, 6);
        secret = HexFormat.of().formatHex(random, 6, random.length);
        signer = ThreadLocal.withInitial(() -> WriterRecord.signer(secret));
    }

    String name() {
        return name;
    }

    /**
     * @param keys those that its parts write, if they are known
     * @param commands as the entry will hold them, or {@link WriterRecord#ANY_COMMANDS}
     */
    public NewEntry open(int place, List<String> keys, String commands) {
        long number;
        synchronized (this) {
            number = next++;
            open.put(number, new Open(place, System.nanoTime(), 0));
        }
        String id = name + "-" + number;
        return new NewEntry(
                place,
                number,
                new Header(id, WriterRecord.sign(signer.get(), id, commands), System.currentTimeMillis(), keys));
    }

    /** Its main part did not run, or wrote no entry. */
    public synchronized void cancel(NewEntry entry) {
        open.remove(entry.number());
    }

    public synchronized void countOperation() {
        operations++;
    }

    /** @param markers the places whose markers can go. None if one of this proxy's own attempts may still be on its way */
    public synchronized void close(NewEntry entry, List<Integer> markers) {
        open.remove(entry.number());
        closed.add(new Closed(entry.header().id(), markers));
    }

    /** Hands the entry, if there is one, to the keeper. */
    public synchronized void leave(NewEntry entry) {
        open.computeIfPresent(
                entry.number(), (number, was) -> new Open(was.place(), was.openedAt(), System.nanoTime()));
    }

    /** An operation has waited long for an earlier entry of this place. */
    public void suspect(int place) {
        suspects.add(place);
    }

    /** Whether the proxy's own user may not publish its record. Nobody could then finish its entries. */
    public boolean isDenied() {
        return denied;
    }

    void setDenied(boolean now) {
        denied = now;
    }

    /** Not those that were left and that the keeper has finished, or has not found. */
    public synchronized int openEntries() {
        return (int) known().count();
    }

    private Stream<Open> known() {
        return open.entrySet().stream()
                .filter(each -> !absent.contains(each.getKey()))
                .map(Map.Entry::getValue);
    }

    public synchronized double oldestOpenSeconds() {
        long now = System.nanoTime();
        return known().mapToLong(entry -> now - entry.openedAt()).max().orElse(0) / 1e9;
    }

    synchronized WriterRecord record() {
        lastRecordMs = Math.max(lastRecordMs + 1, System.currentTimeMillis());
        return new WriterRecord(secret, lastRecordMs, next, operations, Set.copyOf(open.keySet()));
    }

    synchronized List<Closed> takeClosed() {
        List<Closed> taken = closed;
        closed = new ArrayList<>();
        return taken;
    }

    Set<Integer> takeSuspects() {
        Set<Integer> taken = Set.copyOf(suspects);
        suspects.removeAll(taken);
        return taken;
    }

    /** Those that their operations have left, by number. */
    synchronized Map<Long, Open> left() {
        return open.entrySet().stream()
                .filter(each -> each.getValue().leftAt() != 0)
                .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
    }

    /** Whether an operation is still landing this entry. */
    synchronized boolean isSeeingTo(long number) {
        Open entry = open.get(number);
        return entry != null && entry.leftAt() == 0;
    }

    /** The keeper has looked for one that was left. After long enough, one that is not there never will be. */
    synchronized void onLookedFor(long number, boolean found, boolean longEnough) {
        absent.remove(number);
        if (!found && longEnough) {
            open.remove(number);
        } else if (!found) {
            absent.add(number);
        }
    }

    synchronized boolean hasWritten() {
        return next > 0;
    }
}
