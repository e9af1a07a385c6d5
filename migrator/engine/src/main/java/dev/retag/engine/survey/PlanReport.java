package dev.retag.engine.survey;

import dev.retag.engine.Exit;
import dev.retag.engine.Report;
import dev.retag.engine.plan.Blocker;
import dev.retag.engine.plan.Finding;
import dev.retag.engine.storednames.RewriteForecast;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The dry run's result. Key counts are exact. Bytes are server memory, from a sample where {@code sampling} says so.
 *
 * @param phase the job's phase; when it is not "new", the figures cover only the keys that are still to switch
 * @param summary the verdict as one sentence
 * @param findings those that stop the job first
 * @param blockers the operations that stop it as {@code cross-slot}, those that hold back the most first
 * @param keys keys that move
 * @param bytes the memory they take
 * @param keptKeys keys that a {@code keep} pattern holds in place
 * @param unmatchedKeys keys in the source tags that no pattern matches, which stay too
 * @param nodes every primary, of both clusters if there are two
 * @param skewBefore the fullest primary's data over the mean, on the source cluster; 1 is even
 * @param largestTags the largest tags among the new names and the keys that stay, by bytes
 * @param storedNames null unless the plan rewrites them
 * @param traffic null with {@code --traffic off}
 * @param unchecked what could not be checked or remembered, as sentences
 */
public record PlanReport(
        String job,
        String phase,
        Verdict verdict,
        String summary,
        List<Finding> findings,
        List<Blocker> blockers,
        long keys,
        long bytes,
        long keptKeys,
        long unmatchedKeys,
        List<RuleForecast> rules,
        List<NodeForecast> nodes,
        double skewBefore,
        double skewAfter,
        SlotMap slots,
        List<TagForecast> largestTags,
        Waves waves,
        Timing timing,
        @Nullable RewriteForecast storedNames,
        @Nullable TrafficVerdict traffic,
        List<String> unchecked,
        Sampling sampling)
        implements Report {

    @Override
    public Exit exit() {
        return verdict == Verdict.REFUSED ? Exit.REFUSED : Exit.DONE;
    }

    public enum Verdict {
        /** No findings. */
        READY,
        /** Findings that do not stop the job. */
        CAUTION,
        REFUSED
    }

    /** One rule's share. {@code slots} counts the slots that its new names fall in. */
    public record RuleForecast(String from, String to, long keys, long bytes, int slots, List<Rename> samples) {}

    public record Rename(String from, int fromSlot, String to, int toSlot) {}

    /**
     * One primary. Memory is what {@code used_memory} reads; the peak holds a wave's copies and receipts beside the
     * old keys.
     *
     * @param cluster "source", or "target" for a node of a separate target cluster
     * @param slots the slots it owns, such as "0-5460"
     * @param limitBytes its {@code maxmemory}, or 0 for none
     * @param fits false if the job would pass the limit on this node
     * @param commandsBefore commands a second
     * @param commandsAfter null if no traffic was seen
     */
    public record NodeForecast(
            String address,
            String cluster,
            String slots,
            long keysBefore,
            long keysAfter,
            long beforeBytes,
            long peakBytes,
            long afterBytes,
            long limitBytes,
            boolean fits,
            long commandsBefore,
            @Nullable Long commandsAfter) {}

    /**
     * Keys in each of the 16,384 slots, indexed by slot. With a separate target cluster, {@code keysAfter} is that
     * cluster's.
     *
     * @param allKeys false if the servers would not count a slot's keys, so that only the source tags' keys are shown
     */
    public record SlotMap(List<Long> keysBefore, List<Long> keysAfter, boolean allKeys) {}

    /** A tag after the job. {@code moved} is false for keys that stay behind in a source tag. */
    public record TagForecast(String tag, int slot, long keys, long bytes, boolean moved) {}

    /**
     * @param requested the number of waves that this forecast assumes
     * @param fewestThatFit the fewest waves that keep every node under its limit, or 0 if no number does
     * @param rollback the waves in which a rollback of the finished job would fit, or 0 if no number would
     */
    public record Waves(int requested, int fewestThatFit, int rollback) {}

    /**
     * Estimates, never measurements.
     *
     * @param copyMs the first copy, which without a given rate verifies too
     * @param totalMs copy, verification and cleanup
     * @param holdMs how long applications wait at each cutover that goes through a running {@code --follow}
     * @param pace what the durations assume, as a phrase: "2,000 keys a second, as given"
     * @param holdBasis what the hold assumes, as a sentence
     */
    public record Timing(long copyMs, long totalMs, long holdMs, String pace, String holdBasis) {}

    /**
     * Multi-key traffic that touches a key that moves, most frequent first.
     *
     * @param source where it came from, as a phrase: "MONITOR on 3 nodes for 10 s"
     * @param commands all the application's commands that were seen
     * @param unlisted uses left out of the lists because there were too many shapes; findings still count them
     */
    public record TrafficVerdict(
            String source, long commands, List<TrafficGroup> unsafe, List<TrafficGroup> safe, long unlisted) {}

    /**
     * Uses of keys together that have one shape.
     *
     * @param kind "command", "transaction" or "script"
     * @param command such as "MGET", "MULTI HGET LLEN" or "EVALSHA 1b936e3f"
     * @param calls the commands that a script called in one use, such as "HSET INCR"
     * @param shapes the keys' distinct shapes, such as {@code {tenant:42}:order:<id>:head}
     * @param example the key names of one use
     */
    public record TrafficGroup(
            String kind, String command, String calls, List<String> shapes, long count, List<String> example) {}

    /**
     * Which figures are estimates.
     *
     * @param bytesSampled whether sizes were measured for only some of the keys
     * @param keysMeasured how many keys' sizes were measured
     * @param tagsApproximate whether there were too many tags to count each; those listed are then at least as large
     *     as shown
     */
    public record Sampling(boolean bytesSampled, long keysMeasured, boolean tagsApproximate) {}
}
