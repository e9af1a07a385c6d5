package dev.retag.it.faults;

import dev.retag.engine.switchover.SwitchStep;
import dev.retag.it.faults.Drill.Blow;
import dev.retag.it.lab.Lab;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Failovers, partitions and reshardings. Each case is a whole job that meets its fault six times, once in each stage. */
@Execution(ExecutionMode.CONCURRENT)
class ClusterFaultsIT {
    /** Each fault on each victim, striking switches just before and just after their commit. */
    static Stream<Blow> blows() {
        Stream<Blow> all = Stream.of(
                        Fault.FAILOVER,
                        Fault.CRASH,
                        Fault.QUICK_RESTART,
                        Fault.SILENCE,
                        Fault.RESHARD,
                        Fault.PARTITION,
                        Fault.PILE_UP)
                .flatMap(fault -> Stream.of(Victim.values())
                        .flatMap(victim -> Stream.of(SwitchStep.REPLICATE, SwitchStep.MAKE_DURABLE)
                                .map(step -> new Blow(fault, victim, step))));
        return Matrix.select(
                all,
                List.of(
                        new Blow(Fault.CRASH, Victim.GATE, SwitchStep.MAKE_DURABLE),
                        new Blow(Fault.RESHARD, Victim.SOURCE, SwitchStep.REPLICATE)));
    }

    @ParameterizedTest
    @MethodSource("blows")
    void theJobCarriesOnThroughAFaultInEveryStage(Blow blow) {
        try (Lab lab = blow.fault().lab()) {
            Drill.play(lab, stage -> blow);
        }
    }
}
