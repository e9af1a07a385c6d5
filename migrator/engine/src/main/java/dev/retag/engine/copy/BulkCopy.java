package dev.retag.engine.copy;

import dev.retag.client.names.Key;
import dev.retag.client.names.SlotSet;
import dev.retag.engine.cluster.Cluster;
import dev.retag.engine.cluster.Command;
import dev.retag.engine.cluster.KeyScan;
import dev.retag.engine.cluster.Node;
import dev.retag.engine.cluster.Reply;
import dev.retag.engine.cluster.Script;
import dev.retag.engine.cluster.Topology;
import dev.retag.engine.state.Change;
import dev.retag.engine.state.Field;
import dev.retag.engine.state.Lease;
import dev.retag.engine.state.Phase;
import dev.retag.engine.state.Receipt;
import dev.retag.engine.state.Receipts;
import dev.retag.engine.throttle.MemoryGuard;
import dev.retag.engine.throttle.Pacer;
import dev.retag.engine.value.Fingerprint;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Gives every key a copy, as fast as that can be done: with no change feed, and without reading the new names. What
 * changes meanwhile, and any conflict, is left to the sync.
 */
public final class BulkCopy implements Walk.Visitor {
    public static final String FINISHED = "finished";

    private static final Script CREATE = Lease.fencedScript(BulkCopy.class, "create.lua");
    private static final byte[] NEVER = {'0'};
    private static final int KEYS_A_SCRIPT = 100;
    private static final long CHECKPOINT_EVERY = TimeUnit.SECONDS.toNanos(1);

    private record Copy(Pair pair, Reading reading) {}

    private final Work work;
    private final Pacer pacer;
    private final Reconciler reconciler;
    private final Reader reader;
    private final AtomicLong written;
    private final AtomicLong covered = new AtomicLong();
    private String checkpoint;
    private long savedAt = System.nanoTime();

    /** Whether some of the keys ahead may have receipts already. */
    private volatile boolean repeating;

    /** Whether the keys ahead have passed the check for collisions and chains. */
    private volatile boolean sound;

    /**
     * @param checkpoint where an earlier run stopped, or empty
     * @param untouched whether the wave has only just begun
     * @param written counts the keys that this run writes
     */
    public BulkCopy(Work work, Pacer pacer, String checkpoint, boolean untouched, AtomicLong written) {
        this.work = work;
        this.pacer = pacer;
        this.reconciler = new Reconciler(work, work.oldSide());
        this.reader = new Reader(pacer, work.progress());
        this.checkpoint = checkpoint;
        this.repeating = !untouched;
        this.written = written;
    }

    /** @param checked every name of these slots, if they have just been listed */
    public void run(SlotSet slots, long expectedKeys, @Nullable CheckedNames checked) {
        Walk walk = new Walk(work.oldSide(), slots, pacer);
        try {
            work.sites().retrying(() -> {
                Window listed = checked == null ? null : checked.take();
                sound = listed != null;
                try {
                    if (listed != null) {
                        work.progress().begin(Phase.COPYING.toString(), 0, expectedKeys);
                        walk.over(listed, this);
                    } else {
                        scanFromCheckpoint(walk, expectedKeys);
                    }
                } finally {
                    repeating = true;
                }
                return true;
            });
            checkpoint = FINISHED;
        } finally {
            if (checkpoint.equals(FINISHED) || work.sites().source().stop().isRequested()) {
                save();
            }
        }
    }

    private void scanFromCheckpoint(Walk walk, long expectedKeys) {
        String[] parts = checkpoint.split(" ", 2);
        try (KeyScan scan = walk.scan(parts[parts.length - 1])) {
            covered.set(scan.resumed() ? Long.parseLong(parts[0]) : 0);
            work.progress().begin(Phase.COPYING.toString(), covered.get(), expectedKeys);
            walk.through(scan, this);
        }
    }

    /** A checkpoint covers only whole windows, all acknowledged. What is repeated after it is skipped by receipt. */
    @Override
    public void reached(String position) {
        checkpoint = covered.get() + " " + position;
        if (System.nanoTime() - savedAt > CHECKPOINT_EVERY) {
            save();
        }
    }

    private void save() {
        String runner = work.lease().name();
        work.lease()
                .update(new Change()
                        .set(Field.CHECKPOINT, runner, checkpoint)
                        .set(Field.COPIED, runner, covered.get()));
        savedAt = System.nanoTime();
    }

    @Override
    public void visit(List<Pair> batch) {
        List<Pair> pairs = repeating ? withoutReceipts(batch) : batch;
        if (!sound) {
            pairs.forEach(work.oldSide()::requireSound);
        }
        pacer.admit(pairs.size());
        reader.read(pairs, List.of(work.oldSide()), this::copy);
        covered.addAndGet(batch.size());
        work.progress().advance(batch.size());
    }

    private List<Pair> withoutReceipts(List<Pair> batch) {
        List<Receipt> receipts = work.receipts().read(work.places(batch));
        return IntStream.range(0, batch.size())
                .filter(i -> receipts.get(i).equals(Receipt.NONE))
                .mapToObj(batch::get)
                .toList();
    }

    private void copy(Reader.Part part) {
        Side source = work.oldSide();
        List<Copy> copies = new ArrayList<>(part.pairs().size());
        List<Pair> careful = new ArrayList<>();
        for (int i = 0; i < part.pairs().size(); i++) {
            Pair pair = part.pairs().get(i);
            Reading reading = Reading.of(part.dump(0, i), source, pair, null);
            Fingerprint value = reading.contents().value();
            if (value != null && !value.isOpaque()) {
                copies.add(new Copy(pair, reading));
            } else if (!reading.dump().isAbsent()) {
                careful.add(pair);
            }
        }
        List<Pair> taken = create(copies);
        written.addAndGet(copies.size() - taken.size());
        careful.addAll(taken);
        List<Pair> big = new ArrayList<>();
        reconciler.settle(careful, false, pacer, outcome -> {
            count(outcome);
            if (outcome.result() == Outcome.Result.BIG) {
                big.add(outcome.pair());
            }
        });
        big.forEach(pair -> count(reconciler.settleBig(pair, pacer)));
    }

    private void count(Outcome outcome) {
        if (outcome.result() == Outcome.Result.WRITTEN) {
            written.incrementAndGet();
        }
    }

    /** Writes each slot's keys with one script, and returns those whose new names were taken. */
    private List<Pair> create(List<Copy> copies) {
        List<Pair> pairs = copies.stream().map(Copy::pair).toList();
        List<Receipts.Place> places = work.places(pairs);
        int[] slots = pairs.stream().mapToInt(pair -> pair.newName().slot()).toArray();
        List<Command> scripts = new ArrayList<>();
        List<Integer> firsts = new ArrayList<>();
        for (int from = 0, to = 0; from < slots.length; from = to) {
            while (to < slots.length && slots[to] == slots[from] && to - from < KEYS_A_SCRIPT) {
                to++;
            }
            scripts.add(script(copies.subList(from, to), places.subList(from, to)));
            firsts.add(from);
        }
        Cluster target = work.sites().target();
        List<Reply> replies;
        try (MemoryGuard.Claim claim = work.guard().claim(target, topology -> bytes(copies, slots, topology))) {
            replies = target.callAll(scripts);
        }
        List<Pair> taken = new ArrayList<>();
        for (int i = 0; i < replies.size(); i++) {
            for (Reply place : replies.get(i).items()) {
                taken.add(pairs.get(firsts.get(i) + (int) place.number()));
            }
        }
        return taken;
    }

    private Command script(List<Copy> copies, List<Receipts.Place> places) {
        List<Key> keys = new ArrayList<>(copies.size() + 1);
        List<Object> arguments = new ArrayList<>(4 * copies.size() + 2);
        arguments.add(work.lease());
        for (int from = 0, to = 0; from < copies.size(); from = to) {
            Key hash = places.get(from).hash();
            while (to < copies.size() && places.get(to).hash().equals(hash)) {
                to++;
            }
            keys.add(hash);
            arguments.add(to - from);
            for (int i = from; i < to; i++) {
                Reading reading = copies.get(i).reading();
                keys.add(copies.get(i).pair().newName());
                arguments.add(
                        reading.dump().deadline() == 0 ? NEVER : reading.dump().deadline());
                arguments.add(Objects.requireNonNull(reading.dump().payload()));
                arguments.add(places.get(i).field());
                arguments.add(Receipt.NONE.recording(reading.contents()).encode());
            }
        }
        return CREATE.on(keys, arguments.toArray());
    }

    private static Map<Node, Long> bytes(List<Copy> copies, int[] slots, Topology topology) {
        Map<Node, Long> bytes = new HashMap<>();
        for (int i = 0; i < slots.length; i++) {
            bytes.merge(
                    topology.owner(slots[i]), copies.get(i).reading().dump().size() + Writer.RECEIPT_BYTES, Long::sum);
        }
        return bytes;
    }
}
