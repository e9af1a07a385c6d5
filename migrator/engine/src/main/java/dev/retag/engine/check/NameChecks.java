package dev.retag.engine.check;

import dev.retag.client.names.Key;
import dev.retag.client.names.SlotSet;
import dev.retag.engine.Words;
import dev.retag.engine.pace.Pacer;
import dev.retag.engine.plan.Finding;
import dev.retag.engine.plan.FindingCode;
import dev.retag.engine.plan.Plan;
import dev.retag.engine.redis.cluster.Cluster;
import dev.retag.engine.survey.Examples;
import dev.retag.engine.survey.NewNames;
import dev.retag.engine.survey.UnmatchedKeys;
import java.util.Optional;

/** The findings about which names exist. */
public final class NameChecks {
    private NameChecks() {}

    /** Scans the whole target for keys that have one of the plan's new names. */
    public static Optional<Finding> targetExists(Cluster target, Plan plan, Pacer pacer) {
        return targetExists(
                plan,
                target.retrying(() -> new NewNames(plan.mapping(), SlotSet.NONE)
                        .list(target, pacer)
                        .foreign()));
    }

    static Optional<Finding> targetExists(Plan plan, Examples taken) {
        if (taken.isEmpty()) {
            return Optional.empty();
        }
        return Optional.of(FindingCode.TARGET_EXISTS.found(
                plan,
                "A new name is already in use by " + Words.count(taken.count(), "key") + ".",
                "They may be the only copy: if an earlier job moved them there, take its rule out of this plan. Otherwise choose another \"to\". If the application already writes"
                        + " both names, add target-exists to \"accept\": equal keys are then adopted, and the others are reported as conflicts.",
                taken.count(),
                taken.examples()));
    }

    static Optional<Finding> unmatched(Plan plan, UnmatchedKeys keys) {
        if (keys.count() == 0) {
            return Optional.empty();
        }
        return Optional.of(FindingCode.UNMATCHED.found(
                plan,
                "No pattern matches " + Words.count(keys.count(), "key")
                        + (keys.bytes() == 0 ? "" : " (" + Words.bytes(keys.bytes()) + ")")
                        + " in the source tags. Such keys stay where they are.",
                "Add a rule for those that should move, and list the others under \"keep\".",
                keys.count(),
                keys.examples()));
    }

    static Finding noMatch(Plan plan) {
        return FindingCode.NO_MATCH.found(
                plan,
                "No key matches any rule.",
                "Check the URL, and each \"from\" against real names, with any prefix that a client library adds;"
                        + " retag analyze lists them. <name> never spans a colon, <name*> does. If the keys are still to"
                        + " come, add no-match to \"accept\".",
                0,
                plan.mapping().rules().stream()
                        .map(rule -> "nothing matches " + Key.of(rule.from()))
                        .toList());
    }
}
