package dev.retag.engine.check;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.retag.client.names.Key;
import dev.retag.client.names.KeyPattern;
import dev.retag.client.names.Mapping;
import dev.retag.client.names.Rule;
import dev.retag.engine.plan.Finding;
import dev.retag.engine.plan.FindingCode;
import dev.retag.engine.plan.Plan;
import dev.retag.engine.survey.Examples;
import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;

/**
 * The faults of the rules themselves: tag-unchanged, collision and chain. Each is looked for in every real key, and in
 * made-up keys of each rule, so that it shows before any key matches.
 */
final class RuleChecks {
    /** Ids of the made-up keys. Two, so that an id which happens to equal a literal proves nothing. */
    private static final List<Integer> SAMPLE_IDS = List.of(7101, 9301);

    private final Plan plan;
    private final Mapping mapping;
    private final boolean sameCluster;
    private final Examples collisions = new Examples();
    private final Examples chains = new Examples();
    private final Examples[] staying;
    private final boolean[] leaves;

    RuleChecks(Plan plan, boolean sameCluster) {
        this.plan = plan;
        this.mapping = plan.mapping();
        this.sameCluster = sameCluster;
        this.staying = mapping.rules().stream().map(rule -> new Examples()).toArray(Examples[]::new);
        this.leaves = new boolean[staying.length];
    }

    void check(int rule, Key old, Key renamed) {
        if (collides(old, renamed)) {
            collisions.add(() -> collision(old, renamed));
        }
        if (!sameCluster) {
            return;
        }
        if (chains(renamed)) {
            chains.add(() -> chain(old, renamed));
        }
        if (!leaves[rule] && hashed(old).equals(hashed(renamed))) {
            staying[rule].add(() -> old + " becomes " + renamed);
        } else {
            leaves[rule] = true;
        }
    }

    /** Unless {@code sawEveryKey}, keys that all keep their tag say nothing about the rest of their rule's. */
    List<Finding> findings(boolean sawEveryKey) {
        List<Finding> findings = new ArrayList<>();
        for (int rule = 0; rule < staying.length; rule++) {
            List<Key> sampleNames = sampleNames(mapping.sources().get(rule));
            illustrate(sampleNames);
            boolean shownByKeys = sawEveryKey && !leaves[rule] && !staying[rule].isEmpty();
            if (sameCluster && (shownByKeys || staysByPattern(rule, sampleNames))) {
                findings.add(tagUnchanged(rule));
            }
        }
        if (!collisions.isEmpty()) {
            findings.add(FindingCode.COLLISION.found(
                    plan,
                    "A new name does not map back to its old name, so two keys could get the same new name.",
                    "Keep in each \"to\" the text that tells its keys from the others, and put a colon between"
                            + " placeholders.",
                    collisions.count(),
                    collisions.examples()));
        }
        if (!chains.isEmpty()) {
            findings.add(FindingCode.CHAIN.found(
                    plan,
                    "A new name is itself matched by a rule, so a copy would be taken for a key that must move.",
                    "Change \"to\" so that no \"from\" matches it, or narrow that \"from\". To rename in two steps,"
                            + " run two jobs.",
                    chains.count(),
                    chains.examples()));
        }
        return findings;
    }

    private void illustrate(List<Key> sampleNames) {
        if (sampleNames.stream().anyMatch(old -> mapping.forward(old) == null)) {
            return;
        }
        Key first = sampleNames.get(0);
        if (collisions.count() == 0 && sampleNames.stream().allMatch(old -> collides(old, renamed(old)))) {
            collisions.illustrate(() -> "for instance, " + collision(first, renamed(first)));
        }
        if (sameCluster && chains.count() == 0 && sampleNames.stream().allMatch(old -> chains(renamed(old)))) {
            chains.illustrate(() -> "for instance, " + chain(first, renamed(first)));
        }
    }

    private boolean staysByPattern(int rule, List<Key> sampleNames) {
        Mapping alone = Mapping.of(List.of(), List.of(mapping.rules().get(rule)));
        return sampleNames.stream().allMatch(old -> {
            Key renamed = alone.forward(old);
            return renamed != null && renamed.slot() == old.slot();
        });
    }

    private Finding tagUnchanged(int index) {
        Rule rule = mapping.rules().get(index);
        KeyPattern target = mapping.targets().get(index);
        String slot = target.slot().isPresent() ? "slot " + target.slot().orElseThrow() : "their slots";
        return FindingCode.TAG_UNCHANGED.found(
                plan,
                "Rule " + (index + 1) + " (" + Key.of(rule.to()) + ") leaves its keys in " + slot
                        + ": only the text in a name's first braces decides the slot.",
                "Put the id inside the braces, as in {tenant:42:order:<id>}, or drop the braces. To leave keys as"
                        + " they are, list them under \"keep\".",
                staying[index].count(),
                staying[index].examples());
    }

    private boolean collides(Key old, Key renamed) {
        return !mapping.mapsBack(old, renamed);
    }

    private boolean chains(Key renamed) {
        return mapping.forward(renamed) != null;
    }

    private String collision(Key old, Key renamed) {
        Key other = mapping.back(renamed);
        return other == null
                ? old + " becomes " + renamed + ", which maps back to no name"
                : old + " and " + other + " both become " + renamed;
    }

    private String chain(Key old, Key renamed) {
        return old + " becomes " + renamed + ", which rule " + (mapping.ruleOf(renamed) + 1) + " matches";
    }

    private Key renamed(Key old) {
        return Objects.requireNonNull(mapping.forward(old));
    }

    /** The part of a name that decides its slot. */
    static Key hashed(Key key) {
        return Objects.requireNonNullElse(key.tag(), key);
    }

    private static List<Key> sampleNames(KeyPattern source) {
        List<byte[]> literals = source.literals();
        return SAMPLE_IDS.stream()
                .map(id -> {
                    ByteArrayOutputStream name = new ByteArrayOutputStream();
                    name.writeBytes(literals.get(0));
                    IntStream.range(1, literals.size()).forEach(part -> {
                        name.writeBytes(Integer.toString(id + part).getBytes(US_ASCII));
                        name.writeBytes(literals.get(part));
                    });
                    return Key.of(name.toByteArray());
                })
                .toList();
    }
}
