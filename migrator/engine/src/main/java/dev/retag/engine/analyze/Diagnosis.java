package dev.retag.engine.analyze;

import dev.retag.engine.Words;
import dev.retag.engine.analyze.AnalysisReport.Advice;
import dev.retag.engine.analyze.AnalysisReport.BigKey;
import dev.retag.engine.analyze.AnalysisReport.BusyTag;
import dev.retag.engine.analyze.AnalysisReport.NodeLoad;
import dev.retag.engine.analyze.AnalysisReport.SlotLoad;
import dev.retag.engine.analyze.AnalysisReport.TagLoad;
import dev.retag.engine.analyze.AnalysisReport.TrafficLoad;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Why a cluster is uneven, and whether renaming is the cure: a pure function of the measurements. */
final class Diagnosis {
    /** The skew up to which a cluster counts as even. */
    static final double EVEN = 1.2;

    private static final int FEW_KEYS = 30;
    private static final int FEW_BYTES = 64 << 10;
    static final int FEW_COMMANDS = 100;

    /**
     * @param slots the largest
     * @param coverage the share of the cluster's commands that the traffic stands for
     * @param tolerance the skew above which a node is too full
     */
    record Facts(
            List<NodeLoad> nodes,
            List<SlotLoad> slots,
            List<TagLoad> tags,
            List<BigKey> biggestKeys,
            @Nullable TrafficLoad traffic,
            double coverage,
            double tolerance) {}

    private final Facts input;
    private final Loads loads;
    private final List<Advice> findings = new ArrayList<>();
    private final List<String> tagsToSplit = new ArrayList<>();
    private final List<String> causes = new ArrayList<>();

    Diagnosis(Facts input) {
        this.input = input;
        this.loads = Loads.of(input.nodes());
        if (isUneven() && !isTooSmall()) {
            explainSkew();
        }
        if (input.traffic() != null && input.traffic().commands() >= FEW_COMMANDS) {
            explainTraffic(input.traffic());
        }
    }

    double skew() {
        return loads.skew();
    }

    List<Advice> findings() {
        return List.copyOf(findings);
    }

    /** The tags that renaming would help, as escaped text. */
    List<String> tagsToSplit() {
        return List.copyOf(tagsToSplit);
    }

    String summary() {
        if (loads.mean() == 0) {
            return "The cluster holds no keys.";
        }
        if (!isUneven()) {
            return "The data is even: the fullest primary holds " + times(skew()) + " the mean."
                    + (causes.isEmpty() ? "" : " But " + causes.get(0) + ".");
        }
        String fact = loads.fullest() + " holds " + times(skew()) + " the mean";
        return isTooSmall()
                ? fact + ", but there is too little data to judge."
                        + (causes.isEmpty() ? "" : " But " + causes.get(0) + ".")
                : fact + ": " + causes.get(0) + ".";
    }

    private boolean isUneven() {
        return skew() > input.tolerance();
    }

    private boolean isTooSmall() {
        return input.nodes().stream().mapToLong(NodeLoad::keys).sum() < FEW_KEYS
                && input.nodes().stream().mapToLong(NodeLoad::bytes).sum() < FEW_BYTES;
    }

    /**
     * First come keys and tags that alone account for their node's excess. Then moving whole slots is tried, which is
     * cheaper than renaming, and whatever still overfills a node after that is named too.
     */
    private void explainSkew() {
        Loads.Reshard reshard = loads.reshard(input.slots(), input.tolerance());
        boolean helps = skew() - reshard.after().skew() >= (skew() - 1) / 3;
        blameKeysAndTags(loads, 1);
        if (helps) {
            sharedNode(reshard);
        }
        blameKeysAndTags(helps ? reshard.after() : loads, 0.4);
        if (findings.isEmpty()) {
            causes.add("it owns too many slots, so reshard; renaming would not help");
            findings.add(new Advice(
                    "uneven-slots",
                    loads.fullest()
                            + " is too full, yet no one tag or key accounts for it: the data lies in many slots.",
                    "Renaming is the wrong cure. Move slots off that node, with \"redis-cli --cluster rebalance\" or"
                            + " \"redis-cli --cluster reshard\"."));
        }
    }

    /** Names each key and tag that is at least {@code share} of its node's excess over the mean. */
    private void blameKeysAndTags(Loads placed, double share) {
        List<BigKey> giants = input.biggestKeys().stream()
                .filter(key -> isToBlame(placed, key.slot(), key.node(), key.bytes(), Math.max(share, 0.5)))
                .toList();
        giants.forEach(this::giantKey);
        for (TagLoad tag : input.tags()) {
            long splittable = tag.bytes()
                    - giants.stream()
                            .filter(key -> key.slot() == tag.slot())
                            .mapToLong(BigKey::bytes)
                            .sum();
            if (tag.keys() > 1 && isToBlame(placed, tag.slot(), tag.node(), splittable, share)) {
                oversizedTag(tag);
            }
        }
    }

    private boolean isToBlame(Loads placed, int slot, String owner, long bytes, double share) {
        double excess = placed.bytesOn(placed.ownerOf(slot, owner)) - placed.mean();
        double tolerated = (input.tolerance() - 1) * placed.mean();
        return excess > tolerated && bytes >= Math.max(share * excess, (EVEN - 1) * placed.mean());
    }

    private void giantKey(BigKey key) {
        Advice advice = new Advice(
                "giant-key",
                "One " + key.type() + ", " + key.key() + ", takes " + Words.bytes(key.bytes()) + ": "
                        + percent(key.bytes() / (double) loads.bytesOn(key.node())) + " of the data on " + key.node()
                        + ".",
                "Renaming is the wrong cure: one key lives on one node under any name. Have the application trim it, or"
                        + " divide it into many keys with tags of their own.");
        if (!findings.contains(advice)) {
            causes.add("one giant key, " + key.key() + ", which renaming cannot split");
            findings.add(advice);
        }
    }

    private void oversizedTag(TagLoad tag) {
        if (tagsToSplit.contains(tag.tag())) {
            return;
        }
        tagsToSplit.add(tag.tag());
        causes.add("the tag {" + tag.tag() + "} is oversized, so split it");
        findings.add(
                new Advice(
                        "oversized-tag",
                        "The tag {" + tag.tag() + "} holds " + Words.count(tag.keys(), "key") + " and "
                                + Words.bytes(tag.bytes())
                                + ", " + times(tag.bytes() / loads.mean())
                                + " a primary's fair share. All of it is in slot "
                                + tag.slot() + ", and a slot cannot be divided between nodes.",
                        "Split the tag by giving each entity a tag of its own. \"retag analyze --suggest FILE\" drafts the plan."));
    }

    private void sharedNode(Loads.Reshard reshard) {
        causes.add("several big slots share it, so reshard rather than rename");
        String moves = reshard.moves().stream()
                .map(move -> "slot " + move.slot().slot() + " ("
                        + Words.bytes(move.slot().bytes()) + ") to " + move.to())
                .collect(Collectors.joining(", "));
        findings.add(new Advice(
                "shared-node",
                "Several big slots happen to share a node. Moving "
                        + Words.count(reshard.moves().size(), "slot") + " would bring the skew down to "
                        + ratio(reshard.after().skew()) + ".",
                "Reshard, which needs no renaming and no change to the application: move " + moves + "."));
    }

    private void explainTraffic(TrafficLoad traffic) {
        boolean forSizeAlone = !tagsToSplit.isEmpty();
        for (BusyTag tag : traffic.tags()) {
            double share = input.coverage() * tag.commands() / (double) traffic.commands();
            if (share * input.nodes().size() > EVEN) {
                causes.add("the tag {" + tag.tag() + "} takes " + percent(share) + " of the commands");
                findings.add(new Advice(
                        "busy-tag",
                        "The tag {" + tag.tag() + "} takes " + percent(share) + " of the commands, all on " + tag.node()
                                + ".",
                        "Split the tag if those commands go to many keys. If most go to one key, renaming is the wrong"
                                + " cure: cache that key in the application, or read it from replicas."));
                if (!forSizeAlone) {
                    tagsToSplit.add(tag.tag());
                }
            }
        }
    }

    private static String times(double ratio) {
        return ratio(ratio) + " times";
    }

    private static String ratio(double ratio) {
        return String.format(Locale.ROOT, "%.2f", ratio);
    }

    private static String percent(double share) {
        return Math.round(share * 100) + "%";
    }
}
