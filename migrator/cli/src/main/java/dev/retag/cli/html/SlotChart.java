package dev.retag.cli.html;

import dev.retag.cli.text.Units;
import dev.retag.client.names.SlotSet;
import dev.retag.client.names.Slots;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.LongSummaryStatistics;
import java.util.function.LongFunction;
import java.util.stream.IntStream;

/**
 * Maps of the 16,384 slots as squares of 128 by 128, on one logarithmic colour scale. One slot is a single dot, however
 * much it holds, so a slot with a large share also gets a circle whose area shows that share.
 */
record SlotChart(String note, List<Figure> figures, List<Swatch> legend) {
    private static final int SIDE = 128;
    private static final int SHADES = 6;
    private static final int NODE_COLOURS = 6;
    private static final double CIRCLED_SHARE = 0.02;
    private static final double WHOLE_RADIUS = 16;

    /** {@code owners} holds each primary's slots, under its place in the bar chart. */
    record Series(String title, List<Long> bySlot, List<Owner> owners) {}

    record Owner(int index, String address, SlotSet slots) {}

    record Figure(String title, String caption, List<Layer> layers, List<Band> bands, List<Circle> circles) {}

    /** The slots of one shade, as path data. */
    record Layer(int shade, String path) {}

    /** The rows that one primary owns. */
    record Band(int colour, String address, String path) {}

    record Circle(String x, String y, String radius, String title) {}

    record Swatch(int shade, String from) {}

    static int colourOf(int node) {
        return node % NODE_COLOURS;
    }

    static SlotChart of(String note, List<Series> series, LongFunction<String> amount) {
        long[] steps = steps(series);
        return new SlotChart(
                note,
                series.stream().map(one -> figure(one, steps, amount)).toList(),
                IntStream.range(0, steps.length)
                        .mapToObj(i -> new Swatch(i, amount.apply(steps[i])))
                        .toList());
    }

    /** Where each shade starts. */
    private static long[] steps(List<Series> series) {
        LongSummaryStatistics range = series.stream()
                .flatMap(one -> one.bySlot().stream())
                .mapToLong(value -> value)
                .filter(value -> value > 0)
                .summaryStatistics();
        double factor = Math.max(2, Math.ceil(Math.pow((double) range.getMax() / range.getMin(), 1.0 / SHADES)));
        return IntStream.range(0, SHADES)
                .mapToLong(i -> Math.round(range.getMin() * Math.pow(factor, i)))
                .filter(step -> step <= range.getMax())
                .toArray();
    }

    private static Figure figure(Series series, long[] steps, LongFunction<String> amount) {
        List<Long> values = series.bySlot();
        List<Layer> layers = new ArrayList<>();
        for (int i = 0; i < steps.length; i++) {
            long from = steps[i];
            long to = i + 1 < steps.length ? steps[i + 1] : Long.MAX_VALUE;
            layers.add(new Layer(i, runs(SlotSet.where(slot -> values.get(slot) >= from && values.get(slot) < to))));
        }
        double total = values.stream().mapToLong(value -> value).sum();
        List<Integer> used = IntStream.range(0, Slots.COUNT)
                .filter(slot -> values.get(slot) > 0)
                .boxed()
                .sorted(Comparator.<Integer, Long>comparing(values::get).reversed())
                .toList();
        LongFunction<String> holds = value -> amount.apply(value) + " (" + Units.percent(value / total) + ")";
        return new Figure(
                series.title(),
                used.isEmpty()
                        ? "No slot is in use."
                        : Units.count(used.size(), "slot") + " in use. The fullest, " + used.get(0) + ", holds "
                                + holds.apply(values.get(used.get(0))) + ".",
                layers,
                series.owners().stream().map(SlotChart::band).toList(),
                used.stream()
                        .takeWhile(slot -> values.get(slot) >= CIRCLED_SHARE * total)
                        .map(slot -> new Circle(
                                slot % SIDE + ".5",
                                slot / SIDE + ".5",
                                String.format(Locale.ROOT, "%.1f", WHOLE_RADIUS * Math.sqrt(values.get(slot) / total)),
                                "Slot " + slot + ": " + holds.apply(values.get(slot))))
                        .toList());
    }

    /** One horizontal stroke for each run of slots within a row. */
    private static String runs(SlotSet slots) {
        StringBuilder path = new StringBuilder();
        for (int slot = 0; slot < Slots.COUNT; ) {
            int start = slot++;
            if (slots.contains(start)) {
                while (slot % SIDE != 0 && slots.contains(slot)) {
                    slot++;
                }
                path.append("M%s %sh%s".formatted(start % SIDE, start / SIDE, slot - start));
            }
        }
        return path.toString();
    }

    private static Band band(Owner owner) {
        StringBuilder path = new StringBuilder();
        IntStream.range(0, SIDE)
                .filter(row -> owner.slots().contains(row * SIDE + SIDE / 2))
                .forEach(row -> path.append("M-3 ").append(row).append("v1"));
        return new Band(colourOf(owner.index()), owner.address(), path.toString());
    }
}
