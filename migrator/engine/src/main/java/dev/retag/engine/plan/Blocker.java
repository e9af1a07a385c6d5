package dev.retag.engine.plan;

import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An operation that ties keys together, for the application's developers.
 *
 * @param operation such as "MSET", "WATCH MULTI HSET ZREM" or "EVALSHA 1b936e3f"
 * @param keys the shapes of its keys
 * @param calls how often it was seen
 * @param clients a few of the hosts that sent it
 * @param script the first line of its script, without literals; else empty
 * @param bytes what the keys that it holds back take
 * @param cure as sentences
 * @param independent the patterns that cure it under the plan's {@code independent}; none if only the code can
 * @param splitAfter the bytes that can be split once this and those listed before it are cured; null in a dry run
 */
public record Blocker(
        String operation,
        List<String> keys,
        long calls,
        List<String> clients,
        String script,
        long bytes,
        String cure,
        List<String> independent,
        @Nullable Long splitAfter) {

    /** The cure of an operation that these entries would allow, or else that is refused for this reason. */
    public static String cure(List<String> independent, String reason) {
        return independent.isEmpty()
                ? "Change the application to use these keys apart. No plan can part them, because " + reason + "."
                : "List " + String.join(", ", independent)
                        + " as independent, or change the application to use them apart.";
    }

    /** What is given up by calling a key independent that these operations use, as a sentence. */
    public static String givenUp(Collection<String> operations) {
        return "May be read or written a moment apart from the other keys of "
                + String.join(", ", operations.stream().limit(3).toList()) + (operations.size() > 3 ? " and more" : "")
                + ", so others can see that half done.";
    }
}
