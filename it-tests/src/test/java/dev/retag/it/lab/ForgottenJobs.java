package dev.retag.it.lab;

import dev.retag.client.names.Mapping;
import dev.retag.client.names.SlotSet;
import dev.retag.client.protocol.Catalogue;
import dev.retag.client.protocol.CatalogueEntry;
import dev.retag.engine.catalogue.CatalogueStore;
import java.util.List;
import java.util.Map;

/** Fills the catalogue with more jobs than a test has time to run. */
public final class ForgottenJobs {
    private ForgottenJobs() {}

    /** Enters one job for each of these, in order, as if it had been run and forgotten. */
    public static void enter(Lab lab, List<Mapping> jobs) {
        new CatalogueStore(lab.connect()).update(known -> {
            Catalogue catalogue = known;
            for (Mapping rules : jobs) {
                int position = catalogue.chain().size() + 1;
                Map<String, String> gate = Map.of(
                        "version", "1", "epoch", "2", "switched", SlotSet.ALL.toString(), "plan", rules.toJson());
                catalogue = catalogue.with(new CatalogueEntry(
                        "job-" + position, 1, CatalogueEntry.Status.FORGOTTEN, position, SlotSet.ALL, gate));
            }
            return catalogue;
        });
    }
}
