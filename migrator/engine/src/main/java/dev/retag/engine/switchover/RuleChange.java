package dev.retag.engine.switchover;

import dev.retag.client.protocol.ProxyName;
import dev.retag.engine.Clock;
import dev.retag.engine.RetagException;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Waits until every client has taken the gate's current rules. A client that cannot reach the gate goes on using the
 * keys that its own rules do not move, for any length of time, so here no lease runs out: a dropped client counts too.
 */
public final class RuleChange {
    private static final Logger LOG = LoggerFactory.getLogger(RuleChange.class);
    private static final Duration POLL = Duration.ofMillis(20);
    private static final long SHORTEST_TIMEOUT_MS = 60_000;
    private static final long QUIET_MS = 500;

    /** An entry with no epoch is from a client that needs its lease for every key, and so is never waited for. */
    private static final Pattern ADOPTED = Pattern.compile("\\d+@(\\d{1,18}) .*");

    private final GatePort gate;
    private final Clock clock;

    public RuleChange(GatePort gate, Clock clock) {
        this.gate = gate;
        this.clock = clock;
    }

    /** Returns at once if the rules never changed. It keeps no state, so a later command can ask again. */
    public void await() {
        GatePort.Rules rules = gate.rules();
        if (rules.changedIn() == 0) {
            return;
        }
        long leaseMs = gate.home().leaseMs();
        RollCall rollCall = new RollCall(gate, clock);
        long began = clock.millis();
        boolean announced = false;
        while (true) {
            // In this order, an entry that is dropped between the two reads is seen twice rather than never.
            Map<String, String> registered = rollCall.observe(leaseMs);
            Set<String> behind = behind(registered, rules.changedIn());
            Set<String> gone = behind(gate.rules().dropped(), rules.changedIn());
            gone.removeAll(registered.keySet());
            // The fence of the next switch cuts such a proxy off, whatever rules it has.
            gone.removeIf(ProxyName::followsCatalogue);
            long waited = clock.millis() - began;
            if (behind.isEmpty() && gone.isEmpty()) {
                return;
            }
            if (behind.isEmpty()) {
                throw RetagException.unfinished("Client " + String.join(", ", gone) + " fell silent before it took"
                        + " the new rules, and may still be using keys that they move. Nothing was switched. If it is"
                        + " running, let it reach the gate. If it has ended, say so with: redis-cli -c DEL '"
                        + rules.droppedKey() + "'. Then run again.");
            }
            if (waited > Math.max(SHORTEST_TIMEOUT_MS, 3 * leaseMs)) {
                throw RetagException.unfinished("Client " + String.join(", ", behind) + " checks in but does not"
                        + " take the new rules. Nothing was switched. See its log, restart it and run again.");
            }
            if (waited > QUIET_MS && !announced) {
                announced = true;
                LOG.info("Waiting for client {} to take the new rules", String.join(", ", behind));
            }
            clock.sleep(POLL);
        }
    }

    private static Set<String> behind(Map<String, String> entries, long epoch) {
        Set<String> behind = new TreeSet<>();
        entries.forEach((client, entry) -> {
            Matcher adopted = ADOPTED.matcher(entry);
            if (adopted.matches() && Long.parseLong(adopted.group(1)) < epoch) {
                behind.add(client);
            }
        });
        return behind;
    }
}
