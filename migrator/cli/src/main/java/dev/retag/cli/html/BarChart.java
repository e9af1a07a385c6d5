package dev.retag.cli.html;

import dev.retag.cli.text.Units;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;

/** Memory bars for each primary, all on one scale, against each one's limit. */
record BarChart(String title, String note, List<Group> groups) {
    /** A limit this many times the longest bar is left off the scale, where it would flatten every bar. */
    private static final int FAR_LIMIT = 5;

    /** {@code limit} is 0 for none. */
    record Node(String name, String detail, long limit, boolean fits, List<Amount> amounts) {}

    /** {@code kind} picks the colour: "before", "peak" or "after". */
    record Amount(String label, String kind, long bytes, String text) {}

    /** {@code limitAt} is in percent, or empty if the limit is off the scale. */
    record Group(int colour, String name, String detail, String limit, String limitAt, boolean fits, List<Bar> bars) {}

    record Bar(String label, String kind, String width, String text) {}

    static BarChart of(String title, String note, List<Node> nodes) {
        long longest = nodes.stream()
                .flatMap(node -> node.amounts().stream())
                .mapToLong(Amount::bytes)
                .max()
                .orElse(0);
        long limit = nodes.stream()
                .mapToLong(Node::limit)
                .filter(bytes -> bytes <= FAR_LIMIT * longest)
                .max()
                .orElse(0);
        double scale = 1.02 * Math.max(1, Math.max(longest, limit));
        return new BarChart(
                title,
                note,
                IntStream.range(0, nodes.size())
                        .mapToObj(i -> group(i, nodes.get(i), scale))
                        .toList());
    }

    private static Group group(int index, Node node, double scale) {
        long most = node.amounts().stream().mapToLong(Amount::bytes).max().orElse(0);
        return new Group(
                SlotChart.colourOf(index),
                node.name(),
                node.detail(),
                node.limit() == 0
                        ? "no limit"
                        : Units.percent((double) most / node.limit()) + " of the " + Units.size(node.limit())
                                + " limit",
                node.limit() == 0 || node.limit() > scale ? "" : percent(node.limit() / scale),
                node.fits(),
                node.amounts().stream()
                        .map(amount -> new Bar(
                                amount.label(),
                                amount.bytes() == most && !node.fits() ? "over" : amount.kind(),
                                percent(Math.max(0, amount.bytes()) / scale),
                                amount.text()))
                        .toList());
    }

    /** A share of 1 as an SVG length in percent. */
    static String percent(double share) {
        return String.format(Locale.ROOT, "%.2f%%", share * 100);
    }
}
