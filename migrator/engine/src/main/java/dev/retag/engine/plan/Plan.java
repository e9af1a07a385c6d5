package dev.retag.engine.plan;

import dev.retag.client.names.Mapping;
import dev.retag.redis.split.Relaxations;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * What a plan file says.
 *
 * @param job the name under which the job's state is kept in the cluster
 * @param accept what the operator has judged harmless: whole codes, and single cases as "code: case"
 * @param rewrites whether a switch rewrites the key names that values hold
 * @param relaxations its {@code independent} and {@code pipelines}
 */
public record Plan(String job, Mapping mapping, Set<String> accept, boolean rewrites, Relaxations relaxations) {
    public Plan {
        accept = Set.copyOf(accept);
    }

    /** A plan that relaxes nothing. */
    public Plan(String job, Mapping mapping, Set<String> accept, boolean rewrites) {
        this(job, mapping, accept, rewrites, Relaxations.NONE);
    }

    /** Whether an old name in a value can stop a cutover. */
    public boolean refusesStoredNames() {
        return !rewrites && !accepts(FindingCode.STORED_REFERENCE);
    }

    public boolean accepts(FindingCode code) {
        return accept.contains(code.toString());
    }

    public boolean accepts(FindingCode code, String oneCase) {
        return accepts(code) || accept.contains(entry(code, oneCase));
    }

    /** The single cases of this code that are accepted, as {@link #accept} holds them. */
    public Set<String> casesOf(FindingCode code) {
        return accept.stream().filter(each -> each.startsWith(entry(code, ""))).collect(Collectors.toSet());
    }

    /** One case, as {@link #accept} holds it. */
    public static String entry(FindingCode code, String oneCase) {
        return code + ": " + oneCase;
    }
}
