package dev.retag.client;

import dev.retag.client.connector.Connector;
import dev.retag.client.connector.GateLink;
import dev.retag.client.names.Mapping;
import dev.retag.client.names.SlotSet;
import dev.retag.client.protocol.GateMachine;
import dev.retag.client.protocol.Reading;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.Semaphore;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * An application's membership in one retag job. Make one for the process and share it.
 *
 * <pre>{@code
 * Gate gate = Gate.join(JedisConnector.of(jedis), "tenant-42");
 * long items = gate.call("{tenant:42}:order:77:items", name -> jedis.rpush(name, "book"));
 * }</pre>
 */
public final class Gate extends Router implements AutoCloseable {
    private static final Pattern JOB = Pattern.compile("[^{}\\s]+");

    private final String id;
    private final GateAdmission admission;
    private final @Nullable CheckInLoop loop;

    private Gate(String id, GateAdmission admission, @Nullable CheckInLoop loop) {
        super(admission, null);
        this.id = id;
        this.admission = admission;
        this.loop = loop;
    }

    /** Joins with {@link GateOptions#defaults()}. */
    public static Gate join(Connector connector, String job) {
        return join(connector, job, GateOptions.defaults());
    }

    /** Registers at the job's gate and reads its rules. Throws {@link GateException} if there is no such gate. */
    public static Gate join(Connector connector, String job, GateOptions options) {
        if (!JOB.matcher(job).matches()) {
            throw new IllegalArgumentException(
                    "\"" + job + "\" is not a job name. Give the plan's \"job\" value, such as tenant-42.");
        }
        Rehearsal.ensureDone();
        String id = options.name + "-" + ProcessHandle.current().pid() + "-"
                + UUID.randomUUID().toString().substring(0, 8);
        Semaphore alarm = new Semaphore(0);
        GateMachine machine = new GateMachine(options.followsTarget, alarm::release);
        GateAdmission admission = new GateAdmission(job, machine, options);
        CheckInLoop loop = new CheckInLoop(job, machine, new GateLink(connector, job, id), admission::checkedIn, alarm);
        Gate gate = new Gate(id, admission, loop);
        loop.start();
        try {
            admission.awaitJoined();
        } catch (GateException e) {
            gate.close();
            throw e;
        }
        return gate;
    }

    /** For an environment that has no job: every name is left as it is, and nothing is sent to Redis. */
    public static Gate none() {
        return switched(Mapping.of(List.of(), List.of()));
    }

    /** For tests of the new layout: every key has its new name, as after a cutover, and nothing is sent to Redis. */
    public static Gate switched(Mapping mapping) {
        GateMachine machine = new GateMachine(false, () -> {});
        long now = System.nanoTime();
        machine.finish(machine.begin(now), new Reading(fixedGate(mapping, 1, SlotSet.ALL), null), true, now);
        return new Gate("none", new GateAdmission("none", machine, GateOptions.defaults()), null);
    }

    /** The fields of a gate that exists only in memory, with a lease that never ends. */
    static Map<String, String> fixedGate(Mapping mapping, int epoch, SlotSet switched) {
        return Map.of(
                "version", "1",
                "epoch", Integer.toString(epoch),
                "lease_ms", Long.toString(Long.MAX_VALUE),
                "switched", switched.toString(),
                "plan", mapping.toJson());
    }

    /** The name under which retag lists this client. */
    public String id() {
        return id;
    }

    /** Admits nothing more, waits for running operations, then leaves the gate. Call it before closing the client. */
    @Override
    public void close() {
        admission.close();
        if (loop != null) {
            loop.awaitEnd(admission.maxWait());
        }
    }
}
