package dev.retag.engine.survey;

import dev.retag.client.names.SlotSet;
import dev.retag.client.names.Slots;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Divides target slots into waves of about equal bytes, and works out what each wave does to each node's memory. Slots
 * on nodes that hold no old keys go first, spread evenly over those nodes, and a slot waits for a later wave while its
 * node has no room for it. Pure: the same figures give the same waves.
 */
public final class WavePlanner {
    /**
     * A primary.
     *
     * @param slots the slots in which it can receive new names
     * @param room the bytes that may still be added to it; negative if some must go first
     * @param leaving the bytes that it gets back once every old key is deleted
     */
    record Host(SlotSet slots, long room, long leaving) {}

    /** In {@code wave}, counted from 1, a host would receive more than it has room for. */
    public record Shortage(int host, int wave, long needed, long room) {}

    /**
     * What a number of waves comes to.
     *
     * @param peaks for each host, the most that it ever holds above what it holds now
     * @param shortages each host's first, in the order of the waves
     */
    public record Schedule(SlotSet firstWave, List<Long> peaks, List<Shortage> shortages) {}

    private static final int TRIED_ONE_BY_ONE = 16;
    private static final int MAX_TRIED = 4096;

    private final List<Host> hosts;
    private final long[] keys;
    private final long[] bytes;
    private final long[] added;
    private final long[] receipts;
    private final int[] hostOf = new int[Slots.COUNT];
    private final int[] order;

    /**
     * The arrays are indexed by target slot.
     *
     * @param added what the copies that are still to be made take
     * @param receipts what the receipts that are still to be written take
     */
    WavePlanner(List<Host> hosts, SlotSet remaining, long[] keys, long[] bytes, long[] added, long[] receipts) {
        this.added = added;
        this.receipts = receipts;
        this.hosts = hosts;
        this.keys = keys;
        this.bytes = bytes;
        double[] rank = new double[Slots.COUNT];
        for (int host = 0; host < hosts.size(); host++) {
            int[] slots = hosts.get(host).slots().intersect(remaining).stream().toArray();
            for (int i = 0; i < slots.length; i++) {
                hostOf[slots[i]] = host;
                rank[slots[i]] = (hosts.get(host).leaving() > 0 ? 1 : 0) + (double) i / slots.length;
            }
        }
        this.order = remaining.stream()
                .boxed()
                .sorted(Comparator.comparingDouble(slot -> rank[slot]))
                .mapToInt(Integer::intValue)
                .toArray();
    }

    static WavePlanner of(List<Primary> servers, Underway underway, Moves moves, Moves added) {
        List<Host> hosts = servers.stream()
                .map(server -> new Host(
                        server.target() ? server.slots() : SlotSet.NONE,
                        server.room(),
                        server.leaving(moves.bytesFrom)))
                .toList();
        long[] receipts = IntStream.range(0, Slots.COUNT)
                .mapToLong(slot -> Footprint.receipts((underway.started().contains(slot) ? added : moves).keysTo[slot]))
                .toArray();
        return new WavePlanner(
                hosts, SlotSet.ALL.minus(underway.switched()), moves.keysTo, moves.bytesTo, added.bytesTo, receipts);
    }

    /** Plays the waves through. Each gives back an equal share of every host's old keys, by its bytes. */
    public Schedule schedule(int waves) {
        int[] left = Arrays.stream(order).filter(slot -> keys[slot] > 0).toArray();
        double total = Math.max(1, bytesOf(left));
        long[] grown = new long[hosts.size()];
        Long[] peaks = hosts.stream().map(host -> 0L).toArray(Long[]::new);
        List<Shortage> shortages = new ArrayList<>();
        BitSet lacking = new BitSet();
        BitSet first = emptySlots(waves);
        for (int wave = 1; wave <= waves && left.length > 0; wave++) {
            BitSet chosen = choose(left, waves - wave + 1, grown);
            long[] needed = new long[grown.length];
            long[] kept = new long[grown.length];
            chosen.stream().forEach(slot -> {
                needed[hostOf[slot]] += cost(slot);
                kept[hostOf[slot]] += added[slot];
            });
            double share = bytesOf(chosen.stream().toArray()) / total;
            for (int host = 0; host < grown.length; host++) {
                long room = hosts.get(host).room() - grown[host];
                if (needed[host] > Math.max(0, room) && !lacking.get(host)) {
                    lacking.set(host);
                    shortages.add(new Shortage(host, wave, needed[host], Math.max(0, room)));
                }
                peaks[host] = Math.max(peaks[host], grown[host] + needed[host]);
                grown[host] += kept[host] - Math.round(share * hosts.get(host).leaving());
            }
            if (wave == 1) {
                first.or(chosen);
            }
            left = Arrays.stream(left).filter(slot -> !chosen.get(slot)).toArray();
        }
        return new Schedule(SlotSet.of(first), List.of(peaks), shortages);
    }

    /** The fewest waves without a shortage (above 16, one of the fewest), or 0 if even 4,096 have one. */
    public int fewestThatFit() {
        int enough = 1;
        int tooFew = 0;
        while (!fits(enough)) {
            if (enough >= MAX_TRIED) {
                return 0;
            }
            tooFew = enough;
            enough = enough < TRIED_ONE_BY_ONE ? enough + 1 : enough * 4;
        }
        while (enough - tooFew > 1) {
            int middle = (enough + tooFew) / 2;
            if (fits(middle)) {
                enough = middle;
            } else {
                tooFew = middle;
            }
        }
        return enough;
    }

    private boolean fits(int waves) {
        return schedule(waves).shortages().isEmpty();
    }

    /** The first wave's share of the slots that no key needs yet. Keys made later will. */
    private BitSet emptySlots(int waves) {
        int[] empty = Arrays.stream(order).filter(slot -> keys[slot] == 0).toArray();
        BitSet share = new BitSet();
        Arrays.stream(empty).limit((empty.length + waves - 1L) / waves).forEach(share::set);
        return share;
    }

    /** At least one of the slots; all of them for the last wave. */
    private BitSet choose(int[] slots, int wavesLeft, long[] grown) {
        BitSet chosen = new BitSet();
        if (wavesLeft == 1) {
            Arrays.stream(slots).forEach(chosen::set);
            return chosen;
        }
        long wanted = bytesOf(slots) / wavesLeft;
        long[] taken = grown.clone();
        int smallestPassedOver = -1;
        for (int slot : slots) {
            Host host = hosts.get(hostOf[slot]);
            if (wanted <= 0 || (smallestPassedOver >= 0 && host.leaving() > 0 && isOnFreshHost(smallestPassedOver))) {
                break;
            }
            if (taken[hostOf[slot]] + cost(slot) > host.room()) {
                continue;
            }
            if (bytes[slot] <= 2 * wanted) {
                chosen.set(slot);
                taken[hostOf[slot]] += cost(slot);
                wanted -= bytes[slot];
            } else if (smallestPassedOver < 0 || bytes[slot] < bytes[smallestPassedOver]) {
                smallestPassedOver = slot;
            }
        }
        if (chosen.isEmpty()) {
            chosen.set(smallestPassedOver >= 0 ? smallestPassedOver : slots[0]);
        }
        return chosen;
    }

    private boolean isOnFreshHost(int slot) {
        return hosts.get(hostOf[slot]).leaving() == 0;
    }

    private long cost(int slot) {
        return added[slot] + receipts[slot];
    }

    private long bytesOf(int[] slots) {
        return Arrays.stream(slots).mapToLong(slot -> bytes[slot]).sum();
    }
}
