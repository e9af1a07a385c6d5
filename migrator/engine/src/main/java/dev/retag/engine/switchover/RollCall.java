package dev.retag.engine.switchover;

import dev.retag.engine.Clock;
import dev.retag.engine.RetagException;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Finds out which clients are alive, and drops those whose lease has run out. */
public final class RollCall {
    private static final Logger LOG = LoggerFactory.getLogger(RollCall.class);
    private static final Duration POLL = Duration.ofMillis(20);
    private static final long SHORTEST_TIMEOUT_MS = 60_000;

    /** How long a client gets to answer when the operator vouches for those that do not. */
    private static final long ANSWER_MS = 500;

    /**
     * Who answered.
     *
     * @param excused the entries of silent clients that the operator vouches for
     */
    public record Roll(int live, Map<String, String> excused) {}

    private record Sighting(String entry, long since) {}

    private final GatePort gate;
    private final Clock clock;
    private final Map<String, Sighting> sightings = new HashMap<>();

    public RollCall(GatePort gate, Clock clock) {
        this.gate = gate;
        this.clock = clock;
    }

    /** Reads the clients. Calling it early lets a dead client's lease run out before anyone has to wait for it. */
    public Map<String, String> observe(long leaseMs) {
        long asked = clock.millis();
        Map<String, String> entries = new TreeMap<>(gate.clients());
        long answered = clock.millis();
        sightings.keySet().retainAll(entries.keySet());
        entries.forEach((client, entry) -> {
            Sighting last = sightings.get(client);
            if (last == null || !last.entry().equals(entry)) {
                sightings.put(client, new Sighting(entry, answered));
            } else if (asked - last.since() > leaseMs) {
                LOG.info("Dropping client {}, which has been silent for its whole lease", client);
                gate.drop(client, entry);
            }
        });
        return entries;
    }

    /** A roll call once the operator has stopped the writers, so that a silent client is not waited for. */
    public Roll excusingSilent() {
        return take(HoldOptions.WRITERS_STOPPED, () -> {});
    }

    /** Waits until a hold may start, running {@code meanwhile} between readings of the clients. */
    public Roll take(HoldOptions holding, Runnable meanwhile) {
        boolean vouched = holding.vouched();
        int minClients = holding.minClients();
        if (!vouched) {
            // The command that changed the rules may have been killed while it waited.
            new RuleChange(gate, clock).await();
        }
        GatePort.Home home = gate.home();
        Map<String, String> first = observe(home.leaseMs());
        if (!first.isEmpty()) {
            gate.nudge();
        }
        long began = clock.millis();
        String waitingFor = "";
        for (Map<String, String> entries = first; ; entries = observe(home.leaseMs())) {
            Map<String, String> silent = new TreeMap<>(entries);
            silent.entrySet().retainAll(first.entrySet());
            int live = entries.size() - silent.size();
            long waited = clock.millis() - began;
            String missing;
            if (!silent.isEmpty() && (!vouched || waited < ANSWER_MS)) {
                missing = "client " + String.join(", ", silent.keySet()) + " to check in or lapse";
            } else if (live < minClients) {
                missing = minClients + " clients at the gate, where there are " + live;
            } else if (home.settledMs() <= home.leaseMs() && (live > 0 || !vouched)) {
                // The failover may have lost the entry of a client that believes it has a lease.
                missing = "one client lease to pass since the gate's primary changed";
            } else if (live > 0 || vouched) {
                return new Roll(live, silent);
            } else {
                throw nobodyHolds();
            }
            if (waited > Math.max(SHORTEST_TIMEOUT_MS, 3 * home.leaseMs())) {
                throw RetagException.unfinished(
                        "Gave up waiting for " + missing + ". Nothing was switched. Run again.");
            }
            if (waited > ANSWER_MS && !missing.equals(waitingFor)) {
                waitingFor = missing;
                LOG.info("Waiting for {}", missing);
            }
            meanwhile.run();
            clock.sleep(POLL);
            home = gate.home();
        }
    }

    public static RetagException nobodyHolds() {
        return RetagException.refused("No client is registered at the gate, so retag cannot hold the writers. Point the"
                + " application at retag proxy or deploy the client library (--min-clients N waits for them), give --hold-cmd, --switch-cmd and --release-cmd, or"
                + " stop the writers and give --writers-stopped.");
    }
}
