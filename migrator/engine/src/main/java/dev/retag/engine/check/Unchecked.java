package dev.retag.engine.check;

import dev.retag.engine.plan.Case;
import dev.retag.engine.plan.Finding;
import dev.retag.engine.plan.FindingCode;
import dev.retag.engine.plan.Plan;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/** The checks that could not be made. Each stops the job until it can be made, or the plan accepts that. Thread-safe. */
public final class Unchecked {
    /** What was to be checked. A plan accepts one by its name, as in {@code unchecked: "traffic"}. */
    public enum Subject {
        TRAFFIC,
        BYPASS,
        SUBSCRIBERS,
        FUNCTIONS,
        MODULES,
        EARLIER_NAMES;

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT).replace('_', '-');
        }
    }

    private final Map<String, Subject> reasons = new LinkedHashMap<>();

    /** @param reason a sentence that says what was refused, and what is unknown because of it */
    public synchronized void add(Subject subject, String reason) {
        reasons.putIfAbsent(reason, subject);
    }

    public synchronized List<String> reasons() {
        return List.copyOf(reasons.keySet());
    }

    public synchronized Optional<Finding> finding(Plan plan) {
        return FindingCode.UNCHECKED.found(
                plan,
                "A check could not be made, so retag cannot say that the application will still work.",
                "Grant the right that is named; docs/access.md lists them. Or make that check yourself, and accept it.",
                reasons.entrySet().stream()
                        .map(reason -> new Case(reason.getValue().toString(), reason.getKey(), 1))
                        .toList());
    }
}
