package dev.retag.engine.keyspace;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.retag.client.names.Key;
import dev.retag.engine.RetagException;
import dev.retag.engine.redis.cluster.OwnKeys;
import dev.retag.engine.redis.feed.CallCounts;
import dev.retag.engine.state.JobLock;
import dev.retag.engine.state.Json;
import dev.retag.engine.state.Receipt;
import dev.retag.engine.state.Receipts;
import dev.retag.engine.state.SwitchMark;
import dev.retag.engine.state.SwitchMarks;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/**
 * Orders a write to a standby name and the write of its receipt or switch mark, so that no crash or failover leaves one
 * without the other.
 *
 * <p>A new name shares its slot with its receipt, and one script writes both. An old name does not, so its receipt
 * first records both the previous and the next contents. What an old name's script writes beside it is the switch mark.
 */
public final class StandbyWrites {
    /** A field of one of retag's hashes that a key's own script sets, or with an empty value removes. */
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    public record Companion(Key hash, byte[] field, byte[] value) {}

    /** The Lua functions that every script which replaces or deletes a key begins with. */
    public static final String DISCARD_PRELUDE = "/dev/retag/engine/keyspace/discard.lua";

    private final Namespace standby;
    private final Receipts receipts;
    private final Supplier<JobLock> lock;
    private final SwitchMarks marks;
    private final SwitchMark mark;
    private final byte[] encodedMark;
    private final CallCounts calls = new CallCounts();

    /** @param mark the switch mark that a write to an old name stores beside it */
    public StandbyWrites(
            Namespace standby, Receipts receipts, Supplier<JobLock> lock, SwitchMarks marks, SwitchMark mark) {
        this.standby = standby;
        this.receipts = receipts;
        this.lock = lock;
        this.marks = marks;
        this.mark = mark;
        this.encodedMark = Json.write(mark).getBytes(UTF_8);
    }

    /** Runs writes whose scripts set their {@link #companions}. Both return the positions of those that were not made. */
    public BitSet apply(List<KeyStore.Write> writes, Supplier<BitSet> scripts) {
        if (standby.isNew() || writes.stream().allMatch(write -> write.receipt() == null)) {
            return scripts.get();
        }
        record(
                writes,
                new BitSet(),
                write -> receipt(write)
                        .writing(
                                write.key().standby().contents(), write.wanted().contents()));
        standby.clusters().awaitReplicas();
        BitSet failed = scripts.get();
        standby.clusters().awaitReplicas();
        record(writes, failed, StandbyWrites::finalReceipt);
        return failed;
    }

    public List<Companion> companions(List<KeyStore.Write> writes) {
        List<Companion> companions = new ArrayList<>(writes.size());
        if (standby.isNew()) {
            List<Receipts.Place> places = places(KeyStore.Write.pairs(writes));
            for (int i = 0; i < writes.size(); i++) {
                byte[] receipt = finalReceipt(writes.get(i)).encode();
                companions.add(new Companion(places.get(i).hash(), places.get(i).field(), receipt));
            }
        } else {
            writes.forEach(write -> companions.add(markIn(write.pair().oldName().slot())));
        }
        return companions;
    }

    Companion markIn(int slot) {
        return new Companion(SwitchMarks.hashIn(slot), marks.field(), encodedMark);
    }

    /**
     * Throws if a cleanup has deleted old names in these slots. A copy whose old name is absent may then be the only
     * one, and must stay.
     */
    public void refuseToDeleteLastCopies(List<KeyStore.Write> writes) {
        if (!standby.isNew()) {
            return;
        }
        try {
            marks.refuseIfCleanedUp(
                    writes.stream()
                            .filter(KeyStore.Write::deletes)
                            .mapToInt(write -> write.pair().oldName().slot()),
                    mark.epoch());
        } catch (RetagException refusal) {
            // A runner that froze and was replaced finds its successor's mark. Renewing reports the lost lock instead.
            lock.get().renew();
            throw refusal;
        }
    }

    private void record(List<KeyStore.Write> writes, BitSet except, Function<KeyStore.Write, Receipt> receipt) {
        List<KeyStore.Write> chosen = IntStream.range(0, writes.size())
                .filter(i -> !except.get(i))
                .mapToObj(writes::get)
                .toList();
        record(KeyStore.Write.pairs(chosen), chosen.stream().map(receipt).toList());
    }

    void record(List<NamePair> pairs, List<Receipt> values) {
        if (!pairs.isEmpty()) {
            receipts.write(lock(), places(pairs), values);
        }
    }

    private static Receipt finalReceipt(KeyStore.Write write) {
        return receipt(write).recording(write.wanted().contents());
    }

    private static Receipt receipt(KeyStore.Write write) {
        return Objects.requireNonNull(write.receipt());
    }

    List<Receipts.Place> places(List<NamePair> pairs) {
        return receipts.places(NamePair.newNames(pairs));
    }

    /** A name that a key has for an instant before it is unlinked. */
    public static Key discardedIn(int slot) {
        return OwnKeys.inSlot(slot, "discarded");
    }

    /** Notes a command that a write to this key has run, so that it is not taken for the application's. */
    public void made(NamePair pair, String command, int times) {
        calls.made(standby.cluster().topology().owner(standby.name(pair).slot()), command, times);
    }

    public CallCounts calls() {
        return calls;
    }

    public Namespace standby() {
        return standby;
    }

    public Receipts receipts() {
        return receipts;
    }

    public JobLock lock() {
        return lock.get();
    }
}
