package dev.retag.proxy.route;

import dev.retag.client.names.Key;
import dev.retag.client.names.KeyPattern;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the jobs whose patterns can match a name, without looking at the others. A pattern is filed under its anchor: its
 * text from the first opening brace to the closing one, or to a placeholder. Every name that it matches holds that text.
 */
public final class JobIndex {
    /** @param jobs positions in the chain, ascending */
    public record Anchor(String text, List<Integer> jobs) {}

    /**
     * A decision tree over the bytes from a brace on.
     *
     * @param anchor one to compare at this point, or null
     * @param below for names whose byte at {@code offset} is less than {@code pivot}
     * @param above for the others
     */
    public record Branch(
            @Nullable Anchor anchor,
            int offset,
            int pivot,
            @Nullable Branch below,
            @Nullable Branch above) {}

    private final List<Integer> unanchored;
    private final @Nullable Branch root;

    /** @param patterns those of each job */
    JobIndex(List<List<KeyPattern>> patterns) {
        Map<String, List<Integer>> byAnchor = new TreeMap<>();
        for (int job = 0; job < patterns.size(); job++) {
            for (String anchor : anchorsOf(patterns.get(job))) {
                byAnchor.computeIfAbsent(anchor, unused -> new ArrayList<>()).add(job);
            }
        }
        unanchored = byAnchor.getOrDefault("", List.of());
        byAnchor.remove("");
        root = tree(byAnchor.entrySet().stream()
                .map(entry -> new Anchor(entry.getKey(), entry.getValue()))
                .toList());
    }

    /** Empty text stands for the patterns that spell out no brace. */
    public static List<String> anchorsOf(List<KeyPattern> patterns) {
        return patterns.stream()
                .map(pattern -> pattern.literals().stream()
                        .map(literal -> Naming.text(Key.of(literal)))
                        .filter(literal -> literal.contains("{"))
                        .findFirst()
                        .map(literal -> literal.replaceFirst("(?s)^[^{]*([^}]*}?).*", "$1"))
                        .orElse(""))
                .distinct()
                .toList();
    }

    private static @Nullable Branch tree(List<Anchor> sorted) {
        if (sorted.isEmpty()) {
            return null;
        }
        int size = sorted.size();
        String first = sorted.get(0).text();
        int offset =
                Arrays.mismatch(first.toCharArray(), sorted.get(size - 1).text().toCharArray());
        if (offset < 0 || offset == first.length()) {
            return new Branch(sorted.get(0), 0, 0, null, tree(sorted.subList(1, size)));
        }
        int middle = IntStream.range(1, size)
                .filter(at -> sorted.get(at).text().charAt(offset)
                        != sorted.get(at - 1).text().charAt(offset))
                .boxed()
                .min(Comparator.comparingInt(at -> Math.abs(2 * at - size)))
                .orElseThrow();
        return new Branch(
                null,
                offset,
                sorted.get(middle).text().charAt(offset),
                tree(sorted.subList(0, middle)),
                tree(sorted.subList(middle, size)));
    }

    /** The jobs that can match any name. */
    public List<Integer> unanchored() {
        return unanchored;
    }

    public @Nullable Branch root() {
        return root;
    }

    /** The first job after this one that can match the name, or -1. */
    int next(Key name, int after) {
        int first = firstAfter(unanchored, after, -1);
        byte[] bytes = name.bytes();
        for (int brace = 0; root != null && brace < bytes.length; brace++) {
            Branch branch = bytes[brace] == '{' ? root : null;
            while (branch != null) {
                Anchor anchor = branch.anchor();
                if (anchor != null && standsAt(bytes, brace, anchor.text())) {
                    first = firstAfter(anchor.jobs(), after, first);
                }
                int at = brace + branch.offset();
                branch = (at < bytes.length ? bytes[at] & 0xff : 0) < branch.pivot() ? branch.below() : branch.above();
            }
        }
        return first;
    }

    private static int firstAfter(List<Integer> jobs, int after, int soFar) {
        for (int i = 0; i < jobs.size(); i++) {
            int job = jobs.get(i);
            if (job > after) {
                return soFar < 0 ? job : Math.min(job, soFar);
            }
        }
        return soFar;
    }

    private static boolean standsAt(byte[] name, int start, String text) {
        int at = 0;
        while (at < text.length() && start + at < name.length && (name[start + at] & 0xff) == text.charAt(at)) {
            at++;
        }
        return at == text.length();
    }
}
