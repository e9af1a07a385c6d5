package dev.retag.proxy.route;

import dev.retag.client.names.Key;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Where the keys of one operation are under one naming, and the place where the operation runs. */
public final class Placement {
    /** The place of an operation that any node can run. */
    public static final int ANYWHERE = -1;

    private final Naming naming;
    private final Location[] keys;
    private final int main;
    private final int place;
    private boolean moves;
    private boolean renamed;
    private boolean pending;
    private boolean crossSlot;

    private Placement(Naming naming, Location[] keys, int main, int place) {
        this.naming = naming;
        this.keys = keys;
        this.main = main;
        this.place = place;
        for (Location key : keys) {
            moves |= key.moves();
            renamed |= key.isRenamed();
            pending |= key.isPending();
            crossSlot |= key.place() != place;
        }
    }

    /** It runs where its first key is. */
    public static Placement of(Naming naming, Key[] asked) {
        Location[] keys = new Location[asked.length];
        for (int i = 0; i < keys.length; i++) {
            keys[i] = naming.locate(asked[i]);
        }
        return new Placement(naming, keys, 0, keys.length == 0 ? ANYWHERE : keys[0].place());
    }

    /** For a command whose names need no mapping. */
    public static Placement at(Naming naming, int place) {
        return new Placement(naming, new Location[0], 0, place);
    }

    /** The same keys, with the operation running where the one at this index is. */
    public Placement withMain(int index) {
        return new Placement(naming, keys, index, keys[index].place());
    }

    public Naming naming() {
        return naming;
    }

    public int size() {
        return keys.length;
    }

    public Location get(int index) {
        return keys[index];
    }

    public List<Location> all() {
        return Arrays.asList(keys);
    }

    /** The key whose place the operation runs in. There must be one. */
    public Location main() {
        return keys[main];
    }

    public int place() {
        return place;
    }

    public Key[] live() {
        Key[] live = new Key[keys.length];
        for (int i = 0; i < keys.length; i++) {
            live[i] = keys[i].live();
        }
        return live;
    }

    /** Whether a rule moves any of the keys. */
    public boolean moves() {
        return moves;
    }

    /** Whether any of the keys is switched. */
    public boolean isRenamed() {
        return renamed;
    }

    /** Whether a switch has yet to move any of the keys. */
    public boolean isPending() {
        return pending;
    }

    public boolean isCrossSlot() {
        return crossSlot;
    }

    /** Whether the keys shared a slot as the client named them, and will not once all is switched. */
    public boolean isParted() {
        boolean parted = false;
        for (int i = 1; i < keys.length && moves; i++) {
            if (keys[i].asked().slot() != keys[0].asked().slot()) {
                return false;
            }
            parted |= keys[i].eventualPlace() != keys[0].eventualPlace();
        }
        return parted;
    }

    /** The indexes of the keys in each place, in the order of their first keys. */
    public Map<Integer, List<Integer>> byPlace() {
        return IntStream.range(0, keys.length)
                .boxed()
                .collect(Collectors.groupingBy(i -> keys[i].place(), LinkedHashMap::new, Collectors.toList()));
    }

    /** The client's name for one of the live names. */
    public String askedFor(String liveName) {
        Key live = Naming.key(liveName);
        return Stream.of(keys)
                .filter(key -> key.live().equals(live))
                .findFirst()
                .map(key -> Naming.text(key.asked()))
                .orElse(liveName);
    }
}
