package dev.retag.it.simulation;

import static dev.retag.it.simulation.World.MS;

import dev.retag.client.names.Key;
import dev.retag.client.protocol.CatalogueEntry;
import dev.retag.client.protocol.CatalogueView;
import dev.retag.client.protocol.CheckIn;
import dev.retag.client.protocol.GateMachine;
import dev.retag.client.protocol.Operation;
import dev.retag.client.protocol.ProxyGate;
import dev.retag.client.protocol.Reading;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.LongSupplier;

/** What a {@link Client} that is a proxy has besides: the real {@link CatalogueView} and {@link ProxyGate}. */
final class ProxySide {
    /** Operations that began before the job was known, and have not ended. */
    int runningWithoutAJob;

    private final World world;
    private final Primaries primaries;
    private final GateMachine machine;
    private final Sabotage sabotage;
    private final LongSupplier clock;
    private final BiConsumer<Long, Runnable> thread;
    private final Runnable onReading;
    private final CatalogueView view;
    private ProxyGate gate;
    private long cutOffUntil;

    ProxySide(
            World world,
            Primaries primaries,
            GateMachine machine,
            Sabotage sabotage,
            LongSupplier clock,
            BiConsumer<Long, Runnable> thread,
            Runnable onReading) {
        this.world = world;
        this.primaries = primaries;
        this.machine = machine;
        this.sabotage = sabotage;
        this.clock = clock;
        this.thread = thread;
        this.onReading = onReading;
        this.view = new CatalogueView(Primaries.LEASE_MS * MS, clock.getAsLong());
        poll();
    }

    void cutOff(long duration) {
        cutOffUntil = Math.max(cutOffUntil, world.now() + duration);
    }

    private void poll() {
        read();
        thread.accept(100 * MS, this::poll);
    }

    /** Now and then one primary does not answer. */
    void read() {
        int asked = sabotage == Sabotage.A_PROXY_BELIEVES_ONE_PRIMARY ? 1 : Primaries.COUNT;
        CatalogueView.Round round = view.begin(asked, clock.getAsLong());
        long silent = world.upTo(2 * Primaries.COUNT);
        for (int i = 0; i < asked && world.now() >= cutOffUntil; i++) {
            int primary = i;
            if (primary != silent) {
                world.after(world.latency(), () -> {
                    Map<String, String> copy = primaries.copy(primary);
                    thread.accept(world.latency(), () -> answered(round, copy));
                });
            }
        }
    }

    private void answered(CatalogueView.Round round, Map<String, String> copy) {
        boolean counts = round.answered(copy);
        if (gate == null && view.known().catalogue().entry(Primaries.JOB) != null) {
            gate = new ProxyGate(Primaries.JOB, machine, view, clock.getAsLong());
        }
        if (counts) {
            onReading.run();
        }
    }

    boolean knowsTheJob() {
        return gate != null;
    }

    private boolean isFresh() {
        return view.isFresh(clock.getAsLong()) || sabotage == Sabotage.A_PROXY_IGNORES_THE_CATALOGUES_LEASE;
    }

    boolean mayServeWithoutAJob(long namedAt) {
        return isFresh() && view.readSince(namedAt);
    }

    Operation tryEnter(Key[] keys, Object owner, long namedAt) {
        Operation operation = gate != null && isFresh() ? gate.tryEnter(keys, owner, clock.getAsLong()) : null;
        if (operation != null && !gate.mayUse(operation, namedAt)) {
            machine.end(operation, clock.getAsLong());
            return null;
        }
        return operation;
    }

    String entry(CheckIn checkIn) {
        boolean waits = runningWithoutAJob > 0 && sabotage != Sabotage.A_PROXY_FORGETS_WHAT_RAN_BEFORE_THE_JOB;
        return (waits ? checkIn.undrained() : checkIn).entry();
    }

    boolean believes(Reading reading) {
        return sabotage == Sabotage.A_PROXY_BELIEVES_A_GATE_THAT_WENT_BACK || gate.believes(reading);
    }

    Reading standIn(CheckIn checkIn) {
        CatalogueEntry entry = view.known().catalogue().entry(Primaries.JOB);
        boolean careless = sabotage == Sabotage.A_PROXY_GOES_BY_A_MARKED_ENTRY
                && entry.epoch() >= machine.terms().epoch();
        return careless ? new Reading(entry.gate(), null) : gate.standIn(checkIn);
    }
}
