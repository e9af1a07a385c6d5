package dev.retag.it.simulation;

import static dev.retag.it.simulation.World.MS;

import dev.retag.client.names.Mapping;
import dev.retag.client.names.SlotSet;
import dev.retag.client.protocol.Reading;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;

/** The gate's keys on a primary with one asynchronous replica. Each method is one command or one of retag's scripts. */
final class GateServer {
    static final long LEASE_MS = 1000;

    private static final class State {
        Map<String, String> gate = new HashMap<>();
        Map<String, String> clients = new TreeMap<>();
        Map<String, String> dropped = new TreeMap<>();
        String attempt;
        String hold;
        long holdUntil;

        /** When the replica has this state. */
        long replicatedAt;

        State copy() {
            State copy = new State();
            copy.gate = new HashMap<>(gate);
            copy.clients = new TreeMap<>(clients);
            copy.dropped = new TreeMap<>(dropped);
            copy.attempt = attempt;
            copy.hold = hold;
            copy.holdUntil = holdUntil;
            return copy;
        }
    }

    private final World world;
    private final Runnable publish;
    private final Deque<State> unreplicated = new ArrayDeque<>();
    private final State first = new State();
    private State primary = first;
    private State replica = primary;
    private long stalledUntil;
    private long downUntil;
    private long primarySince = -10 * LEASE_MS * MS;

    GateServer(World world, Mapping plan, Runnable publish) {
        this.world = world;
        this.publish = publish;
        primary.gate.putAll(Map.of("version", "1", "epoch", "1", "durable", "1", "switched", ""));
        primary.gate.putAll(Map.of("lease_ms", Long.toString(LEASE_MS), "plan", plan.toJson(), "plan_epoch", "0"));
    }

    private void write(Consumer<State> change) {
        State next = primary.copy();
        change.accept(next);
        next.replicatedAt = Math.max(primary.replicatedAt, Math.max(world.now(), stalledUntil) + world.latency());
        primary = next;
        unreplicated.add(next);
        replicate();
    }

    private void replicate() {
        while (!unreplicated.isEmpty() && unreplicated.peek().replicatedAt <= world.now()) {
            replica = unreplicated.remove();
        }
    }

    void stallReplica(long duration) {
        stalledUntil = Math.max(stalledUntil, world.now() + duration);
    }

    /** Promotes the replica, which loses whatever had not reached it. */
    void failOver(long outage) {
        replicate();
        world.note("the gate fails over and loses %d writes", unreplicated.size());
        unreplicated.clear();
        primary = replica;
        stalledUntil = 0;
        downUntil = world.now() + outage;
        primarySince = downUntil;
    }

    /** A restart from a snapshot that is older than every switch. */
    void goBack() {
        world.note("the gate goes back to its first epoch");
        unreplicated.clear();
        primary = first.copy();
        replica = primary;
    }

    Map<String, String> durableFields() {
        replicate();
        return Map.copyOf(replica.gate);
    }

    boolean isUp() {
        return world.now() >= downUntil;
    }

    /** When the current primary took over, which also tells one primary from the next. */
    long primarySince() {
        return primarySince;
    }

    /** How long a WAIT sent now takes, unless the primary is replaced first. */
    long replicaLag() {
        return Math.max(0, primary.replicatedAt - world.now());
    }

    private String hold() {
        return world.now() < primary.holdUntil ? primary.hold : null;
    }

    Reading checkIn(String client, String entry) {
        write(state -> state.clients.put(client, entry));
        return new Reading(primary.gate, hold());
    }

    void leave(String client) {
        write(state -> {
            state.clients.remove(client);
            state.dropped.remove(client);
        });
    }

    Map<String, String> clients() {
        return new TreeMap<>(primary.clients);
    }

    void drop(String client, String entry) {
        write(state -> {
            if (state.clients.remove(client, entry)) {
                state.dropped.put(client, entry);
            }
        });
    }

    Map<String, String> dropped() {
        return new TreeMap<>(primary.dropped);
    }

    void nudge() {
        publish.run();
    }

    void hold(String attempt, SlotSet slots, long millis) {
        write(state -> {
            state.attempt = attempt;
            if (!slots.isEmpty()) {
                state.hold = attempt + " " + slots;
                state.holdUntil = world.now() + millis * MS;
            }
        });
        publish.run();
    }

    boolean commit(String attempt, int unheld, SlotSet switched) {
        boolean held = hold() != null && hold().startsWith(attempt);
        if (!attempt.equals(primary.attempt) || !(unheld < 0 ? held : primary.clients.size() <= unheld)) {
            return false;
        }
        raiseEpoch("switched", switched.toString());
        return true;
    }

    void raiseEpoch(String field, String value) {
        write(state -> {
            state.attempt = null;
            state.gate.put(field, value);
            state.gate.put("epoch", Long.toString(Long.parseLong(state.gate.get("epoch")) + 1));
            if (field.equals("plan")) {
                state.gate.put("plan_epoch", state.gate.get("epoch"));
            }
        });
        world.note("epoch %s sets %s to %s", field("epoch"), field, value);
    }

    String field(String name) {
        return primary.gate.get(name);
    }

    void markDurable(String epoch) {
        write(state -> state.gate.compute("durable", (name, old) -> epoch.equals(field("epoch")) ? epoch : old));
    }

    void release(String attempt) {
        write(state -> {
            state.attempt = attempt.equals(state.attempt) ? null : state.attempt;
            state.hold = state.hold != null && state.hold.startsWith(attempt) ? null : state.hold;
        });
        publish.run();
    }
}
