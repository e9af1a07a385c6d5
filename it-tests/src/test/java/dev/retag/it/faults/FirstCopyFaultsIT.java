package dev.retag.it.faults;

import static dev.retag.it.faults.LiveSplit.flags;
import static org.assertj.core.api.Assertions.assertThat;

import dev.retag.it.lab.Lab;
import dev.retag.it.lab.Orders;
import dev.retag.it.lab.Running;
import dev.retag.it.lab.Spawned;
import dev.retag.it.lab.Workload;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Faults under live writes, in the middle of a first copy that is also the verifying pass. */
@Execution(ExecutionMode.CONCURRENT)
class FirstCopyFaultsIT {
    /** Enough to outlast any fault at 30 keys a second. */
    private static final int ORDERS = 1_000;

    record Blow(Fault fault, Victim victim) {}

    static Stream<Blow> blows() {
        Stream<Blow> all = Stream.of(Fault.values())
                .flatMap(fault -> Stream.of(Victim.values())
                        .limit(fault.hitsRetag() || fault == Fault.RESET ? 1 : Victim.values().length)
                        .map(victim -> new Blow(fault, victim)));
        return Matrix.select(all, List.of(new Blow(Fault.RESET, Victim.SOURCE), new Blow(Fault.CRASH, Victim.TARGET)));
    }

    @ParameterizedTest
    @MethodSource("blows")
    void theCopyIsFinishedAndEveryKeyVerifiedAfterIt(Blow blow) {
        try (Lab lab = blow.fault().lab()) {
            LiveSplit split = new LiveSplit(lab, ORDERS);
            // A copy that starts with a rate has no feed, so it gets its rate while it is paused.
            lab.retag("pause");
            Object[] follow = flags(LiveSplit.LEASE, "--follow");
            Running follower = blow.fault().hitsRetag() ? lab.spawn("run", follow) : lab.start("run", follow);
            follower.until("the gate", () -> lab.db().number("EXISTS", Orders.GATE) == 1);
            follower.until("the feed", () -> lab.total("clients", "tracking_clients") > 1);
            lab.retag("throttle", "--keys-per-second", 30);
            lab.retag("resume");
            Workload application = lab.gatedWorkload();
            application.awaitRound();
            split.expectPhase("copying");

            if (follower instanceof Spawned process) {
                replace(lab, process, blow.fault());
            } else {
                blow.fault().strikeCluster(lab.faults(), blow.victim().key(lab.db()), () -> {});
                lab.retag("throttle", "--full-speed");
                lab.awaitSync(follower);
            }

            application.awaitRound();
            split.complete("cutover", LiveSplit.throughGate());
            split.complete("cleanup", List.of("--full-speed"));
            split.expectNothingLost(application);
        }
    }

    private static void replace(Lab lab, Spawned process, Fault fault) {
        if (fault == Fault.KILL_RETAG) {
            process.kill();
            lab.follow("--full-speed");
        } else {
            process.freeze();
            lab.follow("--full-speed");
            process.thaw();
            assertThat(process.await().exit()).isEqualTo(75);
        }
    }
}
