package dev.retag.client;

import dev.retag.client.names.Mapping;
import dev.retag.client.names.Rule;
import dev.retag.client.names.SlotSet;
import dev.retag.client.protocol.CheckIn;
import dev.retag.client.protocol.GateMachine;
import dev.retag.client.protocol.Reading;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Plays one cutover in memory. The JVM loads and links code on first use, and this moves that work from the first real
 * hold, where every client's operations would wait for it, to start-up.
 */
final class Rehearsal {
    private static final Mapping MAPPING = Mapping.of(List.of(), List.of(new Rule("<id>", "{<id%2>}<id>")));

    private static boolean done;

    private final GateMachine machine = new GateMachine(false, () -> {});
    private final GateAdmission admission = new GateAdmission("rehearsal", machine, GateOptions.defaults());

    private Rehearsal() {}

    static synchronized void ensureDone() {
        if (!done) {
            new Rehearsal().play();
            done = true;
        }
    }

    private void play() {
        Router router = new Router(admission, null);
        checkIn(1, SlotSet.NONE, null);
        try (Route outer = router.enter("a")) {
            checkIn(1, SlotSet.NONE, "hold " + SlotSet.ALL);
            outer.inner().enter("b").close();
        }
        CompletableFuture<String> held = router.<String>callAsync("a", CompletableFuture::completedFuture)
                .toCompletableFuture();
        checkIn(2, SlotSet.ALL, null);
        held.join();
        admission.close();
    }

    private void checkIn(int epoch, SlotSet switched, @Nullable String hold) {
        machine.wantsCheckIn();
        CheckIn checkIn = machine.begin(System.nanoTime());
        Reading reading = new Reading(Gate.fixedGate(MAPPING, epoch, switched), hold);
        machine.finish(checkIn, reading, machine.needsReplicas(reading), System.nanoTime());
        admission.checkedIn(null);
    }
}
