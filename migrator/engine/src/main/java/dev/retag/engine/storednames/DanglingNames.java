package dev.retag.engine.storednames;

import dev.retag.client.names.SlotSet;
import dev.retag.engine.Progress;
import dev.retag.engine.Words;
import dev.retag.engine.pace.Pacer;
import dev.retag.engine.plan.Case;
import dev.retag.engine.plan.Finding;
import dev.retag.engine.plan.FindingCode;
import dev.retag.engine.plan.Plan;
import dev.retag.engine.value.references.NameRewriter;
import dev.retag.engine.value.references.Renaming;
import java.util.List;
import java.util.Optional;

/** New names in stored values, which would lead nowhere after a rollback that does not rewrite, or an abort. */
public final class DanglingNames {
    private DanglingNames() {}

    /** @param slots the target slots whose new names are to go out of use */
    public static Optional<Finding> find(Plan plan, LiveKeys keys, SlotSet slots, Pacer pacer, Progress progress) {
        if (plan.accepts(FindingCode.DANGLING_NAME)) {
            return Optional.empty();
        }
        NameRewriter rewriter = new NameRewriter(Renaming.toOld(plan.mapping(), slots));
        List<Case> cases = keys.clusters().retrying(() -> {
            try (Holders holders =
                    new Holders(keys, rewriter, Inspector.Found::foreign, any -> false, false, progress)) {
                return holders.search(pacer).objections();
            }
        });
        return finding(plan, cases);
    }

    /** The same outside the source tags, which a rewrite leaves as they are. */
    public static Optional<Finding> findElsewhere(
            Plan plan, OtherKeys others, SlotSet slots, Pacer pacer, Progress progress) {
        return finding(
                plan, others.searchNewNames(slots, pacer, progress).found().examples());
    }

    private static Optional<Finding> finding(Plan plan, List<Case> cases) {
        return FindingCode.DANGLING_NAME.found(
                plan,
                "The new name of a key is stored in the value of "
                        + Words.count(cases.stream().mapToLong(Case::count).sum(), "key")
                        + ". It leads nowhere once only the old names are in use.",
                "Add \"stored-names: rewrite\" to the plan, and run retag rollback with hooks or --writers-stopped,"
                        + " and with --references all for keys outside the source tags."
                        + " Or change those values yourself. If they are harmless, accept them.",
                cases);
    }
}
