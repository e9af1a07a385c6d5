package dev.retag.it.simulation;

import static dev.retag.it.simulation.World.MS;

import dev.retag.client.names.SlotSet;
import dev.retag.client.protocol.Catalogue;
import dev.retag.client.protocol.CatalogueEntry;
import dev.retag.client.protocol.CatalogueEntry.Status;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;

/** The copies of the catalogue on three primaries. The first is apt to go back in time. */
final class Primaries {
    static final String JOB = "job";
    static final int COUNT = 3;
    static final long LEASE_MS = GateServer.LEASE_MS;

    private final World world;
    private final List<Map<String, String>> copies = new ArrayList<>(Collections.nCopies(COUNT, Map.of()));
    private Map<String, String> snapshot = Map.of();
    private long revision;

    Primaries(World world) {
        this.world = world;
    }

    Map<String, String> copy(int primary) {
        return copies.get(primary);
    }

    /** One primary after another, so that retag can be killed in between. */
    void write(Runner runner, Status status, Map<String, String> gate, int primaries) {
        world.note("retag enters epoch %s as %s", gate.get("epoch"), status);
        List<String> field = Catalogue.EMPTY
                .with(new CatalogueEntry(JOB, ++revision, status, 0, SlotSet.NONE, gate))
                .arguments(Map.of());
        if (status == Status.SWITCHING) {
            snapshot = copies.get(0);
        }
        for (int primary = 0; primary < primaries; primary++) {
            runner.pass(world.upTo(MS));
            copies.set(primary, Map.of(field.get(0), field.get(1)));
        }
    }

    /** It comes back with the copy that it had before the last switch was marked. */
    void restartTheFirst() {
        world.note("a primary restarts from an old snapshot");
        copies.set(0, snapshot);
    }
}
