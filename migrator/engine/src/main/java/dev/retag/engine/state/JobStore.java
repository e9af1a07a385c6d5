package dev.retag.engine.state;

import dev.retag.client.names.Key;
import dev.retag.engine.RetagException;
import dev.retag.engine.redis.cluster.Cluster;
import dev.retag.engine.redis.cluster.ClusterPair;
import dev.retag.engine.redis.cluster.OwnKeys;
import dev.retag.engine.redis.wire.Command;
import dev.retag.engine.redis.wire.Script;
import dev.retag.engine.redis.wire.ServerReply;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A job's keys in the source cluster, and all that can be done to them without the lock. */
public final class JobStore {
    private static final Key JOBS = Key.of("retag:jobs");
    private static final Script STEER = Script.load(JobStore.class, "change.lua", "steer.lua");
    private static final Script REQUEST = Script.load(JobStore.class, "change.lua", "request.lua");
    private static final Script REGISTER = Script.load(JobStore.class, "register.lua");

    private final Cluster cluster;
    private final String job;

    public JobStore(Cluster cluster, String job) {
        this.cluster = cluster;
        this.job = job;
    }

    /** The names of the jobs that have a gate. */
    public static List<String> jobs(Cluster cluster) {
        return cluster.call(Command.of("SMEMBERS", JOBS)).items().stream()
                .map(ServerReply::text)
                .sorted()
                .toList();
    }

    /** The state, checked against the mark beside the old names. */
    public JobState read(SwitchMarks marks) {
        // The mark is read first, so that a healthy gate's epoch is never below the mark's.
        SwitchMark mark = marks.glance();
        JobState state = read();
        return new JobState(job, state.fields(), state.gate(), mark, state.now());
    }

    public JobState read() {
        JobState state = readOnce();
        // The two keys are not read in one instant, so a job that starts or is forgotten just then can look damaged.
        return state.damage().isEmpty() ? state : readOnce();
    }

    private JobState readOnce() {
        List<ServerReply> replies =
                cluster.callAll(List.of(Command.of("HGETALL", key("state")), Command.of("HGETALL", key("gate"))));
        JobState state =
                new JobState(job, replies.get(0).texts(), replies.get(1).texts(), null, now());
        if ((state.has(StageField.FORMAT) && Long.parseLong(state.text(StageField.FORMAT)) > JobState.FORMAT)
                || !state.gate().getOrDefault("version", "1").equals("1")) {
            throw RetagException.refused(
                    "Job " + job + " was started by a newer retag, whose state this one cannot read. Upgrade retag.");
        }
        FormatOne.addRollbackFlag(state, this::history);
        return state;
    }

    /** TOUCHes the job's keys in the gate's slot against LRU eviction, if the user may. */
    public void touch() {
        var unused = cluster.callAll(List.of(
                Command.of("TOUCH", key("state"), key("history"), key("gate"), key("layout"), key("findings"))));
    }

    /** TOUCHes the job's keys in other slots, apart from its receipts. */
    public void touchElsewhere(SwitchMarks marks) {
        var unused = cluster.callAll(List.of(Command.of("TOUCH", JOBS), Command.of("TOUCH", marks.firstHash())));
    }

    /** Adds the job to the list of jobs, which can be evicted. */
    public void list() {
        cluster.call(REGISTER.on(List.of(JOBS), job));
    }

    public List<HistoryEntry> history() {
        return cluster.call(Command.of("LRANGE", key("history"), 0, -1)).items().stream()
                .map(line -> Json.read(line.text(), HistoryEntry.class))
                .toList();
    }

    /** Each registered client's entry, by its id. */
    public Map<String, String> clients() {
        return cluster.call(Command.of("HGETALL", key("clients"))).texts();
    }

    public void steer(Change change) {
        cluster.call(STEER.on(keys(), change.toJson()));
    }

    /** Posts or renews a request to the following runner, or with zero withdraws it. False if another's stands. */
    public boolean request(String id, String text, Duration standsFor) {
        return cluster.call(REQUEST.on(keys(), id, text, standsFor.toMillis())).number() == 1;
    }

    /** Lists the job, and marks its target cluster so that another cannot be mistaken for it. */
    public void register(ClusterPair clusters, String id) {
        list();
        if (clusters.separate()) {
            clusters.target().call(REGISTER.on(List.of(key("target")), id));
        }
    }

    public boolean isTarget(Cluster other, String id) {
        return other.call(Command.of("SMEMBERS", key("target"))).items().stream()
                .anyMatch(member -> member.text().equals(id));
    }

    public void unmark(Cluster target, String id) {
        target.call(Command.of("SREM", key("target"), id));
    }

    public void unregister() {
        cluster.call(Command.of("SREM", JOBS, job));
    }

    public Cluster cluster() {
        return cluster;
    }

    public String job() {
        return job;
    }

    /** The slot of all these keys. */
    public int slot() {
        return key("gate").slot();
    }

    long now() {
        return cluster.timeAt(slot());
    }

    Key key(String name) {
        return OwnKeys.ofJob(job, name);
    }

    /** The state and the history, which every script over them takes first, and then the named keys. */
    List<Key> keys(String... more) {
        return Stream.concat(Stream.of("state", "history"), Stream.of(more))
                .map(this::key)
                .toList();
    }
}
