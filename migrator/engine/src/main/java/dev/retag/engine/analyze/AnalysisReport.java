package dev.retag.engine.analyze;

import com.fasterxml.jackson.annotation.JsonIgnore;
import dev.retag.engine.Exit;
import dev.retag.engine.Report;
import dev.retag.engine.analyze.draft.Suggestion;
import dev.retag.engine.plan.Blocker;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Where a cluster's data lies. Key counts are exact. Bytes are the sum of the keys' own sizes, so they leave out each
 * server's fixed overhead.
 *
 * @param summary the verdict as one sentence
 * @param skew the fullest primary's data over the mean; 1 is even
 * @param maxSkew the skew above which the command exits 4, if one was given
 * @param sampled whether bytes, types and deadlines come from a sample of the keys
 * @param keysMeasured how many keys were sized
 * @param findings the causes of the skew, the best cure first
 * @param tags largest first, by bytes; also holds the tags with the most keys
 * @param slots largest first, by bytes; also holds the slots with the most keys
 * @param traffic null unless traffic was observed
 * @param blockers the operations that tie together the keys of the tags to split
 * @param bytesToSplit what those tags hold
 * @param splitNow how much of that can be spread over new tags with every operation kept whole
 * @param suggestion null unless a plan was asked for
 * @param notes what is estimated or left out, as sentences
 * @param slotBytes the data in each of the 16,384 slots, for the map
 */
public record AnalysisReport(
        String summary,
        double skew,
        @Nullable Double maxSkew,
        long keys,
        long bytes,
        long untaggedKeys,
        long untaggedBytes,
        boolean sampled,
        long keysMeasured,
        List<Advice> findings,
        List<NodeLoad> nodes,
        List<TagLoad> tags,
        List<SlotLoad> slots,
        List<BigKey> biggestKeys,
        @Nullable TrafficLoad traffic,
        List<Blocker> blockers,
        long bytesToSplit,
        long splitNow,
        @Nullable Suggestion suggestion,
        List<String> notes,
        @JsonIgnore List<Long> slotBytes)
        implements Report {

    @Override
    public Exit exit() {
        return maxSkew != null && skew > maxSkew ? Exit.DIFFERENCES : Exit.DONE;
    }

    /**
     * One cause of skew and its cure.
     *
     * @param code {@code oversized-tag}, {@code busy-tag}, {@code giant-key}, {@code shared-node} or
     *     {@code uneven-slots}; renaming cures only the first two
     */
    public record Advice(String code, String message, String fix) {}

    /**
     * One primary.
     *
     * @param slots the slots it owns, such as "0-5460"
     * @param bytes its data
     * @param usedBytes what {@code used_memory} reads
     * @param limitBytes its {@code maxmemory}, or 0 for none
     * @param commandsPerSecond as the server reported it just before the scan
     */
    public record NodeLoad(
            String address,
            String slots,
            long keys,
            long bytes,
            long usedBytes,
            long limitBytes,
            long commandsPerSecond) {}

    /** One tag, without its braces. Only the largest tags have their families listed, largest first. */
    public record TagLoad(String tag, int slot, String node, long keys, long bytes, List<FamilyLoad> families) {}

    /**
     * Keys whose names differ only in their ids.
     *
     * @param pattern such as {@code {tenant:42}:order:<id>:items}
     * @param types the most common first
     * @param neverExpires the share of its keys, from 0 to 1, that have no deadline
     */
    public record FamilyLoad(
            String pattern, long keys, long bytes, List<String> types, double neverExpires, String example) {}

    public record SlotLoad(int slot, String node, long keys, long bytes) {}

    public record BigKey(String key, String type, long bytes, int slot, String node) {}

    /**
     * @param source where it came from, as a phrase: "MONITOR on 3 nodes for 10 s"
     * @param tags busiest first
     * @param undercount the most by which a tag's count can fall short; 0 unless there were too many tags to count each
     */
    public record TrafficLoad(String source, long commands, List<BusyTag> tags, long undercount) {}

    public record BusyTag(String tag, int slot, String node, long commands) {}
}
