package dev.retag.engine.plan;

import dev.retag.engine.Words;
import java.util.Collection;
import java.util.List;
import java.util.Objects;

/**
 * Something the operator should know before the job runs.
 *
 * @param code a {@link FindingCode}, as plans spell it
 * @param stops whether the job is refused, after the plan's {@code accept} is applied
 * @param count how many keys, commands or nodes it concerns; 0 when the patterns alone show it
 * @param examples a few of them, as escaped text
 * @param accept for each case that stops the job, the line that accepts it under a plan's {@code accept}
 * @param independent the lines that would cure some cases under a plan's {@code independent}, each with what it gives up
 */
public record Finding(
        String code,
        boolean stops,
        String message,
        String fix,
        long count,
        List<String> examples,
        List<String> accept,
        List<String> independent) {
    public Finding {
        examples = List.copyOf(examples);
        // An older runner's answer has no such fields.
        accept = List.copyOf(Objects.requireNonNullElse(accept, List.of()));
        independent = List.copyOf(Objects.requireNonNullElse(independent, List.of()));
    }

    public Finding withIndependent(List<String> lines) {
        return new Finding(code, stops, message, fix, count, examples, accept, lines);
    }

    /** {@code count} keys hold an old name in their value, and these are some of their {@link Case#reference}s. */
    public static Finding storedReference(Plan plan, long count, Collection<Case> seen) {
        Finding found = FindingCode.STORED_REFERENCE
                .found(
                        plan,
                        "The old name of a key that moves is stored in the value of " + Words.count(count, "key")
                                + ". Values are copied as they are, so that name will lead nowhere after the cutover.",
                        plan.rewrites()
                                ? "Those keys are outside the source tags, which are all that is rewritten unless you pass --references all."
                                : "Names that keep their holder's new tag stop nothing once the application is behind retag proxy."
                                        + " Or add \"stored-names: rewrite\" to the plan to have them rewritten in a short stop. Or store"
                                        + " ids rather than key names, or have the application look up the live name of each name it"
                                        + " reads.",
                        seen.isEmpty() ? List.of(new Case("", "none was kept as an example", count)) : seen)
                .orElseThrow();
        return new Finding(
                found.code, found.stops, found.message, found.fix, count, found.examples, found.accept, List.of());
    }

    public boolean is(FindingCode kind) {
        return code.equals(kind.toString());
    }

    /** The same facts, told differently and stopping nothing. */
    public Finding asWarning(String newMessage, String newFix) {
        return new Finding(code, false, newMessage, newFix, count, examples, accept, independent);
    }
}
