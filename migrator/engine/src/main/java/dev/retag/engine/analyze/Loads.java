package dev.retag.engine.analyze;

import dev.retag.engine.analyze.AnalysisReport.NodeLoad;
import dev.retag.engine.analyze.AnalysisReport.SlotLoad;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The data on each primary, by address, as it is or as it would be after some slots have moved.
 *
 * @param moved the new owner of each slot that moved
 */
record Loads(Map<String, Long> bytes, Map<Integer, String> moved) {
    private static final int MAX_MOVES = 16;

    /** A slot is worth moving by hand if it holds this much of a fair share. */
    private static final double BIG_SLOT = 0.02;

    record Move(SlotLoad slot, String to) {}

    record Reshard(List<Move> moves, Loads after) {}

    static Loads of(List<NodeLoad> nodes) {
        Map<String, Long> bytes = new LinkedHashMap<>();
        nodes.forEach(node -> bytes.put(node.address(), node.bytes()));
        return new Loads(bytes, Map.of());
    }

    double mean() {
        return bytes.values().stream().mapToLong(n -> n).average().orElse(0);
    }

    double skew() {
        return mean() == 0 ? 1 : bytesOn(fullest()) / mean();
    }

    String fullest() {
        return Collections.max(bytes.keySet(), Comparator.comparingLong(this::bytesOn));
    }

    long bytesOn(String node) {
        return bytes.getOrDefault(node, 0L);
    }

    String ownerOf(int slot, String today) {
        return moved.getOrDefault(slot, today);
    }

    /** Greedily moves big slots from the fullest node to the emptiest, until the skew is tolerable or nothing helps. */
    Reshard reshard(List<SlotLoad> slots, double tolerance) {
        List<Move> moves = new ArrayList<>();
        Loads loads = this;
        while (loads.skew() > tolerance && moves.size() < MAX_MOVES) {
            Optional<Move> move = loads.bestMove(slots);
            if (move.isEmpty()) {
                break;
            }
            moves.add(move.get());
            loads = loads.after(move.get());
        }
        return new Reshard(moves, loads);
    }

    private Optional<Move> bestMove(List<SlotLoad> slots) {
        String from = fullest();
        String to = Collections.min(bytes.keySet(), Comparator.comparingLong(this::bytesOn));
        long gap = bytesOn(from) - bytesOn(to);
        return slots.stream()
                .filter(slot -> slot.node().equals(from) && !moved.containsKey(slot.slot()))
                .filter(slot -> Math.min(slot.bytes(), gap - slot.bytes()) >= BIG_SLOT * mean())
                .max(Comparator.comparingLong(slot -> Math.min(slot.bytes(), gap - slot.bytes())))
                .map(slot -> new Move(slot, to));
    }

    private Loads after(Move move) {
        Map<String, Long> newBytes = new LinkedHashMap<>(bytes);
        newBytes.merge(move.slot().node(), -move.slot().bytes(), Long::sum);
        newBytes.merge(move.to(), move.slot().bytes(), Long::sum);
        Map<Integer, String> newOwners = new HashMap<>(moved);
        newOwners.put(move.slot().slot(), move.to());
        return new Loads(newBytes, newOwners);
    }
}
