package dev.retag.engine.plan;

import dev.retag.client.names.Mapping;
import java.util.Set;

/**
 * What a plan file says.
 *
 * @param job the name under which the job's state is kept in the cluster
 * @param accept finding codes that the operator has judged harmless
 */
public record Plan(String job, Mapping mapping, Set<String> accept) {
    public Plan {
        accept = Set.copyOf(accept);
    }

    public boolean accepts(FindingCode code) {
        return accept.contains(code.toString());
    }
}
