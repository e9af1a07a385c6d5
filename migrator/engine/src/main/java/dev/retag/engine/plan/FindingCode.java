package dev.retag.engine.plan;

import dev.retag.engine.Words;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** Every kind of finding, in the order reports list them, and whether it stops a job. */
public enum FindingCode {
    TAG_UNCHANGED(Stops.ALWAYS),
    COLLISION(Stops.ALWAYS),
    CHAIN(Stops.ALWAYS),
    OVERLAP(Stops.ALWAYS),
    VERSION_SKEW(Stops.ALWAYS),
    NO_ROOM(Stops.ALWAYS),
    MISSING_RIGHT(Stops.UNLESS_ACCEPTED),
    WEAK_TARGET(Stops.UNLESS_ACCEPTED),
    CLOCK_SKEW(Stops.UNLESS_ACCEPTED),
    MISSING_INFO(Stops.UNLESS_ACCEPTED),
    NO_MATCH(Stops.UNLESS_ACCEPTED),
    OTHER_DATABASE(Stops.UNLESS_ACCEPTED),
    TARGET_EXISTS(Stops.UNLESS_ACCEPTED),
    STORED_REFERENCE(Stops.BY_CASE),
    UNREWRITABLE(Stops.BY_CASE),
    DANGLING_NAME(Stops.BY_CASE),
    FRAMEWORK(Stops.BY_CASE),
    CROSS_SLOT(Stops.BY_CASE),
    BUILT_NAME(Stops.BY_CASE),
    KEY_PATTERN(Stops.BY_CASE),
    NOTIFICATIONS(Stops.BY_CASE),
    PROXY_ACL(Stops.BY_CASE),
    PROXY_LIMIT(Stops.BY_CASE),
    PIPELINE_ORDER(Stops.BY_CASE),
    BYPASS(Stops.BY_CASE),
    SEARCH_INDEX(Stops.BY_CASE),
    LINKED_KEY(Stops.BY_CASE),
    COUNTED_TWICE(Stops.BY_CASE),
    MISSING_FUNCTION(Stops.BY_CASE),
    UNCHECKED(Stops.BY_CASE),
    PARTLY_SEARCHED(Stops.NEVER),
    UNMATCHED(Stops.NEVER),
    NEEDS_PROXY(Stops.NEVER),
    SPLIT_COMMAND(Stops.NEVER),
    PROXY_DIFFERS(Stops.NEVER),
    BIG_KEY(Stops.NEVER),
    STILL_SKEWED(Stops.NEVER);

    /** The most examples that a finding carries. */
    public static final int EXAMPLES = 5;

    /** The most cases that a finding gives the lines for, each with its example. */
    private static final int ACCEPT_LINES = 50;

    private enum Stops {
        ALWAYS,
        UNLESS_ACCEPTED,
        /** Unless the code is accepted, or each of its cases is. */
        BY_CASE,
        NEVER
    }

    private final Stops stops;

    FindingCode(Stops stops) {
        this.stops = stops;
    }

    public static Optional<FindingCode> parse(String code) {
        return Arrays.stream(values()).filter(c -> c.toString().equals(code)).findFirst();
    }

    /** Whether a plan may list this code under {@code accept}. */
    public boolean isAcceptable() {
        return stops != Stops.ALWAYS;
    }

    /** A finding of this kind, judged by what the plan accepts. */
    public Finding found(Plan plan, String message, String fix, long count, List<String> examples) {
        boolean accepted = isAcceptable() && stops != Stops.NEVER && plan.accepts(this);
        return new Finding(
                toString(),
                stops != Stops.NEVER && !accepted,
                accepted ? message + " The plan accepts this." : message,
                fix,
                count,
                examples.stream().limit(EXAMPLES).toList(),
                List.of(),
                List.of());
    }

    /** Whether a plan may accept one case of this code. */
    public boolean hasCases() {
        return stops == Stops.BY_CASE;
    }

    /** A finding made of cases, if there are any. It stops the job unless the plan accepts each. */
    public Optional<Finding> found(Plan plan, String message, String fix, Collection<Case> cases) {
        if (cases.isEmpty()) {
            return Optional.empty();
        }
        List<Case> open =
                cases.stream().filter(each -> !plan.accepts(this, each.name())).toList();
        boolean stopping = stops != Stops.NEVER && !open.isEmpty();
        List<Case> shown = (open.isEmpty() ? cases : open)
                .stream().limit(stopping ? ACCEPT_LINES : EXAMPLES).toList();
        int accepted = cases.size() - open.size();
        String verdict = open.isEmpty()
                ? " The plan accepts this."
                : accepted == 0 ? "" : " The plan accepts " + Words.count(accepted, "other case") + ".";
        return Optional.of(new Finding(
                toString(),
                stopping,
                message + verdict,
                fix,
                cases.stream().mapToLong(Case::count).sum(),
                shown.stream().map(Case::example).distinct().toList(),
                shown.stream()
                        .filter(each -> stopping)
                        .map(each -> "- " + this + (each.name().isEmpty() ? "" : ": " + PlanFile.quote(each.name())))
                        .distinct()
                        .toList(),
                List.of()));
    }

    /** The code as plans and reports spell it, such as {@code no-match}. */
    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
