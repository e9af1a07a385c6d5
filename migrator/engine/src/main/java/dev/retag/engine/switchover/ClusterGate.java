package dev.retag.engine.switchover;

import dev.retag.client.names.SlotSet;
import dev.retag.engine.redis.cluster.TopologyStamp;
import dev.retag.engine.state.Change;
import dev.retag.engine.state.Field;
import dev.retag.engine.state.GateStore;
import dev.retag.engine.state.JobLock;
import dev.retag.engine.state.JobState;
import dev.retag.engine.state.JobStore;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The gate in the cluster. */
public final class ClusterGate implements GatePort {
    private final JobStore store;
    private final GateStore gate;
    private final JobLock lock;
    private @Nullable TopologyStamp home;
    private Change onCommit = new Change();
    private String request = "";

    public ClusterGate(JobStore store, JobLock lock) {
        this.store = store;
        this.gate = new GateStore(store);
        this.lock = lock;
    }

    /** What else a commit changes, and the request that must still stand for it, or empty. */
    public void commitWith(Change change, String requestId) {
        onCommit = change;
        request = requestId;
    }

    /** The primary is noted in the job's state with the time it was first seen, so that any runner knows its age. */
    @Override
    public Home home() {
        home = gate.home();
        JobState state = store.read();
        String[] noted = state.text(Field.GATE_HOME).split(" ", -1);
        if (noted[0].equals(home.digest())) {
            return new Home(state.now() - Long.parseLong(noted[1]), state.clientLeaseMs());
        }
        lock.update(new Change().set(Field.GATE_HOME, home.digest() + " " + state.now()));
        return new Home(0, state.clientLeaseMs());
    }

    @Override
    public Map<String, String> clients() {
        return store.clients();
    }

    @Override
    public Rules rules() {
        return new Rules(
                gate.rulesChangedIn(), gate.dropped(), gate.droppedKey().toString());
    }

    @Override
    public void nudge() {
        gate.nudge();
    }

    @Override
    public void drop(String client, String entry) {
        gate.drop(lock, client, entry);
    }

    @Override
    public void hold(String attempt, SlotSet slots, long millis) {
        gate.hold(lock, Objects.requireNonNull(home).nodes().get(0), attempt, slots, millis);
    }

    @Override
    public boolean commit(String attempt, int unheld, SlotSet switched) {
        Objects.requireNonNull(home).confirm(store.cluster());
        return gate.commit(
                lock, home.nodes().get(0), new GateStore.Commit(attempt, unheld, switched, onCommit, request));
    }

    @Override
    public SlotSet makeDurable() {
        return gate.makeDurable();
    }

    @Override
    public void release(String attempt) {
        gate.release(attempt);
    }
}
