package dev.retag.engine.analyze;

import static org.assertj.core.api.Assertions.assertThat;

import dev.retag.engine.analyze.AnalysisReport.Advice;
import dev.retag.engine.analyze.AnalysisReport.BigKey;
import dev.retag.engine.analyze.AnalysisReport.BusyTag;
import dev.retag.engine.analyze.AnalysisReport.NodeLoad;
import dev.retag.engine.analyze.AnalysisReport.SlotLoad;
import dev.retag.engine.analyze.AnalysisReport.TagLoad;
import dev.retag.engine.analyze.AnalysisReport.TrafficLoad;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Three nodes, "0" to "2", that start with 10 MB of small keys each. */
class DiagnosisTest {
    private static final long MB = 1 << 20;

    private final long[] data = {10 * MB, 10 * MB, 10 * MB};
    private final List<SlotLoad> slots = new ArrayList<>();
    private final List<TagLoad> tags = new ArrayList<>();
    private final List<BigKey> bigKeys = new ArrayList<>();
    private TrafficLoad traffic;

    @Test
    void equalTagsOnDifferentNodesNeedNoCure() {
        IntStream.range(0, 3).forEach(node -> tag("t" + node, node, 100));

        assertThat(codes()).isEmpty();
        assertThat(diagnosis().skew()).isEqualTo(1);
    }

    @Test
    void aTagThatAloneOverfillsItsNodeIsToBeSplit() {
        tag("big", 0, 60);
        tag("small", 0, 1);

        assertThat(codes()).containsExactly("oversized-tag");
        assertThat(diagnosis().tagsToSplit()).containsExactly("big");
        assertThat(diagnosis().summary())
                .isEqualTo("0 holds 2.34 times the mean: the tag {big} is oversized, so split it.");
    }

    @Test
    void aTagThatIsMostlyOneKeyIsNotToBeSplit() {
        tag("big", 0, 61);
        bigKeys.add(new BigKey("{big}:log", "list", 60 * MB, 0, "0"));

        assertThat(codes()).containsExactly("giant-key");
        assertThat(diagnosis().tagsToSplit()).isEmpty();
    }

    @Test
    void bigSlotsThatShareANodeAreToBeResharded() {
        IntStream.range(0, 3).forEach(n -> tag("t" + n, 0, 50));

        assertThat(codes()).containsExactly("shared-node");
        assertThat(diagnosis().findings().get(0).fix()).contains("(50.0 MB) to 1", "(50.0 MB) to 2");
        assertThat(diagnosis().tagsToSplit()).isEmpty();
    }

    @Test
    void tagsThatNoPlacementCanFitAreSplitAsWell() {
        tag("a", 0, 100);
        tag("b", 0, 100);

        assertThat(codes()).containsExactly("shared-node", "oversized-tag", "oversized-tag");
    }

    @Test
    void aNodeWithManySmallSlotsIsToBeRebalanced() {
        data[1] += 20 * MB;

        assertThat(codes()).containsExactly("uneven-slots");
    }

    @Test
    void aTagThatTakesMostCommandsIsNamedOnAnEvenCluster() {
        traffic = new TrafficLoad(
                "a log", 1000, List.of(new BusyTag("hot", 1, "0", 900), new BusyTag("b", 2, "1", 90)), 0);

        assertThat(codes()).containsExactly("busy-tag");
        assertThat(diagnosis().summary()).endsWith("But the tag {hot} takes 90% of the commands.");
    }

    private void tag(String name, int node, long megabytes) {
        data[node] += megabytes * MB;
        slots.add(new SlotLoad(slots.size(), "" + node, 1000, megabytes * MB));
        tags.add(new TagLoad(name, tags.size(), "" + node, 1000, megabytes * MB, List.of()));
    }

    private Diagnosis diagnosis() {
        List<NodeLoad> nodes = IntStream.range(0, 3)
                .mapToObj(node -> new NodeLoad("" + node, "", 1000, data[node], data[node], 0, 0))
                .toList();
        return new Diagnosis(new Diagnosis.Facts(nodes, slots, tags, bigKeys, traffic, 1, Diagnosis.EVEN));
    }

    private List<String> codes() {
        return diagnosis().findings().stream().map(Advice::code).toList();
    }
}
