package dev.retag.engine.survey;

import dev.retag.client.names.SlotSet;
import dev.retag.client.names.Slots;
import dev.retag.engine.Progress;
import dev.retag.engine.Words;
import dev.retag.engine.keyspace.NamePair;
import dev.retag.engine.keyspace.Namespace;
import dev.retag.engine.pace.Pacer;
import dev.retag.engine.redis.cluster.KeyStats;
import dev.retag.engine.redis.wire.Command;
import dev.retag.engine.redis.wire.ServerReply;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;

/**
 * Whether a rollback fits, and in which waves. The nodes that get the old names back also hold their share of the new
 * ones, so their own slots go first and make room for the rest. Pure: the same figures give the same waves.
 */
public final class WayBack {
    private static final int MEASURED_IN_FULL = 100_000;
    private static final int ONE_IN = 16;
    private static final int MAX_WAVES = 1024;

    /**
     * A primary.
     *
     * @param slots those in which it holds new names
     * @param room the bytes that may still be added to it
     * @param returning the bytes of old names that it gets back in all
     */
    record Host(String name, SlotSet slots, long room, long returning) {}

    private final List<Host> hosts;
    private final Moves moves;
    private final long[] missing;
    private final SlotSet first;
    private final int[] order;

    /**
     * @param moves what the new names take, by their slots
     * @param missing what the old names that must be written again take, by the slots of their new names
     * @param first switched slots that must all go back in the first wave
     */
    WayBack(List<Host> hosts, Moves moves, long[] missing, SlotSet switched, SlotSet first) {
        this.hosts = hosts;
        this.moves = moves;
        this.missing = missing;
        this.first = first;
        SlotSet rest = switched.minus(first);
        SlotSet early = hosts.stream()
                .filter(host -> host.returning() > 0)
                .map(Host::slots)
                .reduce(SlotSet.NONE, SlotSet::union);
        this.order = IntStream.concat(rest.intersect(early).stream(), rest.minus(early).stream())
                .toArray();
    }

    /** As it will be once a job that has these moves left is done. */
    static WayBack forecast(List<Primary> servers, Moves moves) {
        List<Host> hosts = servers.stream()
                .map(server -> host(server, server.leaving(moves.bytesFrom) - server.arriving(moves.bytesTo), moves))
                .toList();
        return new WayBack(hosts, moves, moves.bytesTo, SlotSet.ALL, SlotSet.NONE);
    }

    private static Host host(Primary server, long moreRoom, Moves moves) {
        return new Host(
                server.node().toString(),
                server.target() ? server.slots() : SlotSet.NONE,
                server.room() + moreRoom,
                server.leaving(moves.bytesFrom));
    }

    /** Whether each node with old names has room for all that the other nodes hold, so that nothing need be measured. */
    public static boolean fitsAnyway(Namespace oldNames) {
        List<Primary> servers = Primary.of(oldNames.clusters());
        long all = servers.stream()
                .filter(Primary::target)
                .mapToLong(server -> server.memory().used())
                .sum();
        SlotSet homes = oldNames.scope(SlotSet.ALL).slots();
        return servers.stream()
                .noneMatch(server ->
                        server.source() && !server.slots().intersect(homes).isEmpty() && server.room() < all);
    }

    /** Scans the new names of the switched slots, and sizes a sample. */
    public static WayBack measure(Namespace newNames, SlotSet switched, SlotSet first, Pacer pacer, Progress progress) {
        return newNames.clusters().retrying(() -> {
            progress.begin("sizing the way back", 0, 0);
            Moves moves = new Moves();
            long[] missing = new long[Slots.COUNT];
            AtomicLong listed = new AtomicLong();
            KeySurvey.pages(newNames.cluster(), newNames.scope(switched), pacer, page -> {
                int weight = listed.get() < MEASURED_IN_FULL ? 1 : ONE_IN;
                List<NamePair> sample = page.stream()
                        .map(newNames::pairOf)
                        .filter(pair -> pair != null
                                && switched.contains(pair.newName().slot())
                                && listed.getAndIncrement() % weight == 0)
                        .toList();
                pacer.inBatches(sample, pairs -> weigh(newNames, pairs, weight, moves, missing));
                progress.advance(page.size());
            });
            List<Host> hosts = Primary.of(newNames.clusters()).stream()
                    .map(server -> host(server, 0, moves))
                    .toList();
            return new WayBack(hosts, moves, missing, switched, first);
        });
    }

    private static void weigh(Namespace newNames, List<NamePair> pairs, int weight, Moves moves, long[] missing) {
        List<KeyStats> stats = KeyStats.read(newNames.cluster(), newNames.names(pairs));
        List<ServerReply> old = newNames.other()
                .cluster()
                .callAll(pairs.stream()
                        .map(pair -> Command.of("EXISTS", pair.oldName()))
                        .toList());
        for (int i = 0; i < pairs.size(); i++) {
            NamePair pair = pairs.get(i);
            moves.arrive(pair.newName().slot(), weight, weight * Footprint.freed(stats.get(i)));
            if (old.get(i).number() == 0) {
                long bytes = weight * Footprint.added(stats.get(i), pair.newName(), pair.oldName());
                moves.leave(pair.oldName().slot(), weight, bytes);
                missing[pair.newName().slot()] += bytes;
            }
        }
    }

    /** At most this many waves, of about equal bytes, that cover every switched slot. */
    public List<SlotSet> waves(int count) {
        List<SlotSet> waves = new ArrayList<>();
        BitSet wave = new BitSet();
        first.stream().forEach(wave::set);
        long taken = sum(moves.bytesTo, first);
        long left = taken
                + Arrays.stream(order).mapToLong(slot -> moves.bytesTo[slot]).sum();
        for (int slot : order) {
            if (taken > 0
                    && moves.bytesTo[slot] > 0
                    && waves.size() < count - 1
                    && taken >= left / (count - waves.size())) {
                waves.add(SlotSet.of(wave));
                wave = new BitSet();
                left -= taken;
                taken = 0;
            }
            wave.set(slot);
            taken += moves.bytesTo[slot];
        }
        waves.add(SlotSet.of(wave));
        return waves;
    }

    /** The first node that would run out of room, as a clause. */
    public Optional<String> shortage(int count) {
        double total = Math.max(1, Arrays.stream(missing).sum());
        long[] grown = new long[hosts.size()];
        for (SlotSet wave : waves(count)) {
            double share = sum(missing, wave) / total;
            for (int i = 0; i < grown.length; i++) {
                Host host = hosts.get(i);
                SlotSet own = wave.intersect(host.slots());
                long restored = Math.round(share * host.returning());
                long receipts = own.stream()
                        .filter(slot -> missing[slot] > 0)
                        .mapToLong(slot -> Footprint.receipts(moves.keysTo[slot]))
                        .sum();
                long room = Math.max(0, host.room() - grown[i]);
                if (restored + receipts > room) {
                    return Optional.of(host.name() + " would receive " + Words.bytes(restored + receipts)
                            + " and has room for " + Words.bytes(room));
                }
                grown[i] += restored - sum(moves.bytesTo, own);
            }
        }
        return Optional.empty();
    }

    /** A number of waves that fits, and is at most half again the fewest; 0 if none does. */
    public int wavesThatFit() {
        return IntStream.iterate(1, count -> count <= MAX_WAVES, count -> count + Math.max(1, count / 2))
                .filter(count -> shortage(count).isEmpty())
                .findFirst()
                .orElse(0);
    }

    private static long sum(long[] bySlot, SlotSet slots) {
        return slots.stream().mapToLong(slot -> bySlot[slot]).sum();
    }
}
