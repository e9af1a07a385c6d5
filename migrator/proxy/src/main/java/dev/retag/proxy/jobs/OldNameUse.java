package dev.retag.proxy.jobs;

import dev.retag.client.protocol.CatalogueView;
import dev.retag.proxy.route.JobNames;
import dev.retag.proxy.route.Placement;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Notes in the catalogue which jobs' old names are in use, so that {@code forget --rules} does not take those away. */
final class OldNameUse {
    static final long PERIOD_MS = 250;
    private static final long NOTED_EVERY_MS = 10_000;

    private final CatalogueView view;
    private final Set<String> used = ConcurrentHashMap.newKeySet();

    OldNameUse(CatalogueView view) {
        this.view = view;
    }

    /** A later job of a chain needs no note: its rules stay for as long as the first one's do. */
    void note(Placement keys) {
        for (int i = 0; keys.moves() && i < keys.size(); i++) {
            JobNames first = keys.get(i).firstJob();
            if (first != null && !used.contains(first.job())) {
                used.add(first.job());
            }
        }
    }

    void publish() {
        long now = System.currentTimeMillis();
        for (String job : List.copyOf(used)) {
            if (now - view.known().catalogue().lastUsed(job) > NOTED_EVERY_MS) {
                used.remove(job);
                view.note(catalogue -> catalogue.used(job, now));
            }
        }
    }
}
