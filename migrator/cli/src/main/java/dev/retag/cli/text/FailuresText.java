package dev.retag.cli.text;

import dev.retag.redis.split.FailedOperation;
import java.util.List;

/** The operations that applications get CROSSSLOT for. */
final class FailuresText {
    private FailuresText() {}

    static void append(Text page, List<FailedOperation> failures) {
        if (failures.isEmpty()) {
            return;
        }
        page.heading("Operations that got CROSSSLOT in the last day (cross-slot)");
        for (FailedOperation failed : failures.subList(0, Math.min(failures.size(), JobText.LISTED))) {
            page.line("  " + failed.operation())
                    .line("    " + Units.count(failed.errors(), "error") + " in job " + failed.job() + ", from "
                            + Units.time(failed.firstAt()) + " to " + Units.time(failed.lastAt()))
                    .line("    last sent by " + failed.client());
        }
        JobText.more(page, failures.size(), JobText.LISTED);
        page.gap()
                .paragraph("A switch has parted the keys of these operations. Until the job is forgotten, retag plan"
                        + " says which keys could be listed as independent, and retag rollback goes back. After that,"
                        + " the application must use these keys separately.");
    }
}
