package dev.retag.engine.check;

import dev.retag.client.names.Key;
import dev.retag.client.names.KeyPattern;
import dev.retag.client.names.KeyShape;
import dev.retag.client.names.Mapping;
import dev.retag.client.names.PatternException;
import dev.retag.client.protocol.Sighting;
import dev.retag.engine.check.traffic.KeyGroup;
import dev.retag.engine.plan.Plan;
import dev.retag.redis.split.KeyUse;
import dev.retag.redis.split.Parting;
import dev.retag.redis.split.Relaxations;
import dev.retag.redis.split.Tie;
import dev.retag.redis.traffic.KeyedOperation;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** One case that traffic has shown against a plan, however often and by whom. */
final class SeenCase {
    private static final int MAX_CLIENTS = 8;

    final Sighting sighting;

    /** When and by whom it was seen, as the end of its example; empty if this command saw it. */
    final String when;

    /** What the plan makes of a {@code cross-slot}; else null. */
    final @Nullable Parting parting;

    final Set<String> clients = new TreeSet<>();
    String firstLine = "";
    boolean byProxy;
    long count;

    SeenCase(Sighting sighting, String when, Plan plan, boolean separate) {
        this.sighting = sighting;
        this.when = when;
        this.parting = sighting.code().equals(Sighting.CROSS_SLOT)
                ? Parting.of(KeyUse.of(sighting), plan.mapping(), separate, plan.relaxations())
                : null;
    }

    void describe(KeyedOperation operation, Collection<String> hosts) {
        firstLine = firstLine.isEmpty() ? operation.firstLine() : firstLine;
        hosts.stream()
                .filter(host -> !host.isEmpty() && clients.size() < MAX_CLIENTS)
                .forEach(clients::add);
    }

    /** Whether it is not known how it uses its keys. */
    boolean isVague() {
        return parting != null && KeyUse.of(sighting).stream().anyMatch(use -> use.tie() == Tie.UNKNOWN);
    }

    /** An MGET or a DEL, which a proxy sends slot by slot whatever the plan says. */
    boolean needsNoPlan() {
        return parting != null && KeyGroup.isSplitByProxy(sighting.command());
    }

    boolean worksBehindProxies() {
        return needsNoPlan() || parting instanceof Parting.Split;
    }

    /** Why a {@code cross-slot} fails, as a clause that can follow "because". */
    String reason() {
        return !needsNoPlan() && parting instanceof Parting.Refused refused
                ? refused.reason()
                : "only retag proxy can run it across tags, and the application is not known to be behind it";
    }

    /** The patterns that would cure it under {@code independent}. */
    List<String> cure(Mapping mapping) {
        return !needsNoPlan() && parting instanceof Parting.Refused refused
                ? refused.cure().stream()
                        .map(key -> patternOf(key, mapping))
                        .distinct()
                        .toList()
                : List.of();
    }

    /** The key's shape, with a name of its own for each placeholder; the key itself if that would not match it. */
    private static String patternOf(Key key, Mapping mapping) {
        Map<String, Integer> uses = new HashMap<>();
        String pattern = Pattern.compile("<(\\w+)>")
                .matcher(KeyShape.of(key, mapping))
                .replaceAll(found -> {
                    int use = uses.merge(found.group(1), 1, Integer::sum);
                    return use == 1 ? "$0" : "<$1_" + use + ">";
                });
        try {
            if (Relaxations.of(List.of(pattern), false).isIndependent(key)) {
                return pattern;
            }
        } catch (PatternException e) {
            // The name holds a character that means something in a pattern.
        }
        return KeyPattern.escape(key.bytes());
    }
}
