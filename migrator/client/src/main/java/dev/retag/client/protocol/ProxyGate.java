package dev.retag.client.protocol;

import dev.retag.client.names.Key;
import dev.retag.client.names.SlotSet;
import dev.retag.client.protocol.CatalogueEntry.Status;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * A proxy's side of one open job: the {@link GateMachine}, with the job's catalogue entry standing in for a gate that is
 * lost or out of reach. It reads no clock and sends nothing.
 *
 * <p>A proxy that goes on by the entry is not registered at the gate, so a switch does not wait for it. The switch kills
 * its connections instead, and {@link #mayUse} keeps it from using new ones.
 */
public final class ProxyGate {
    private final String job;
    private final GateMachine machine;
    private final CatalogueView view;

    /** Whether the machine's terms have been refuted by the gate, or did not come from it. */
    private volatile boolean offGate;

    /** Starts from the job's entry, if it has one, so that keys which do not move never wait for the gate. */
    public ProxyGate(String job, GateMachine machine, CatalogueView view, long now) {
        this.job = job;
        this.machine = machine;
        this.view = view;
        CatalogueView.Known known = view.known();
        CatalogueEntry entry = known.catalogue().entry(job);
        if (entry != null && entry.isOpen()) {
            offGate = true;
            long asOf = entry.status() == Status.RESTING ? known.readAt() : now - view.leaseNanos();
            machine.finish(machine.begin(asOf), readingOf(entry), true, now);
        }
    }

    /** The machine, whose check-ins the caller makes. */
    public GateMachine machine() {
        return machine;
    }

    /** False if the gate that a check-in has read is gone or has gone back in time. Then ask {@link #standIn}. */
    public boolean believes(Reading reading) {
        CatalogueEntry entry = entry();
        String epoch = reading.gate().getOrDefault("epoch", "0");
        offGate = entry != null
                && epoch.matches("\\d{1,18}")
                && Long.parseLong(epoch)
                        < Math.max(entry.epoch(), machine.terms().epoch());
        return !offGate;
    }

    /**
     * What to finish a check-in with that the gate has not answered, as a replicated reading. Null if a switch may be
     * under way, or the catalogue has not been read since the check-in was sent.
     */
    public @Nullable Reading standIn(CheckIn checkIn) {
        CatalogueEntry entry = view.readSince(checkIn.sentAt()) ? entry() : null;
        if (entry == null
                || !isSettled(entry)
                || entry.epoch() < machine.terms().epoch()) {
            return null;
        }
        offGate = true;
        return readingOf(entry);
    }

    private Reading readingOf(CatalogueEntry entry) {
        Map<String, String> gate = new HashMap<>(entry.gate());
        gate.put("lease_ms", Long.toString(TimeUnit.NANOSECONDS.toMillis(view.leaseNanos())));
        return new Reading(gate, null);
    }

    /** As {@link GateMachine#tryEnter}. */
    public @Nullable Operation tryEnter(Key[] keys, @Nullable Object owner, long now) {
        Terms terms = machine.terms();
        CatalogueEntry entry = entry();
        boolean inDoubt = entry != null && ((offGate && !isSettled(entry)) || entry.epoch() > terms.epoch());
        return entry != null && inDoubt && mayMove(keys, terms, entry) ? null : machine.tryEnter(keys, owner, now);
    }

    /** Whether an admitted operation may go down a connection that was named at this time. */
    public boolean mayUse(Operation operation, long namedAt) {
        if (operation.view.renewedAt() - namedAt > 0) {
            return true;
        }
        if (!view.readSince(namedAt)) {
            return false;
        }
        CatalogueEntry entry = entry();
        Terms terms = operation.terms();
        return entry == null
                ? !terms.touches(operation.keys, SlotSet.ALL)
                : (isSettled(entry) && entry.epoch() == terms.epoch()) || !mayMove(operation.keys, terms, entry);
    }

    private static boolean isSettled(CatalogueEntry entry) {
        return entry.status() == Status.RESTING || entry.status() == Status.FORGOTTEN;
    }

    /** Under rules that the machine has not taken yet, any key may move. */
    private static boolean mayMove(Key[] keys, Terms terms, CatalogueEntry entry) {
        boolean newRules = entry.epoch() > terms.epoch()
                && !entry.plan().equals(terms.fields().get("plan"));
        return newRules || terms.touches(keys, SlotSet.ALL);
    }

    private @Nullable CatalogueEntry entry() {
        return view.known().catalogue().entry(job);
    }
}
