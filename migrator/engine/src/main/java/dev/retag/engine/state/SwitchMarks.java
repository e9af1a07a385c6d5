package dev.retag.engine.state;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.retag.client.names.Key;
import dev.retag.client.names.Mapping;
import dev.retag.client.names.SlotSet;
import dev.retag.engine.RetagException;
import dev.retag.engine.plan.Overlap;
import dev.retag.engine.redis.cluster.Cluster;
import dev.retag.engine.redis.cluster.KeyScan;
import dev.retag.engine.redis.cluster.OwnKeys;
import dev.retag.engine.redis.wire.Command;
import dev.retag.engine.redis.wire.Script;
import dev.retag.engine.redis.wire.ServerReply;
import dev.retag.engine.redis.wire.TransientFault;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A job's switch marks. The script that deletes an old name writes one into that name's own slot, so the evidence of a
 * cleanup lives and dies with its effect. A gate that has gone back in time is then behind the mark, and neither this
 * job nor another takes the missing names for the application's deletes. The first source slot is marked at each switch.
 */
public final class SwitchMarks {
    private static final Script MARK = JobLock.fencedScript(SwitchMarks.class, "mark.lua");

    private final Cluster source;
    private final String job;
    private final Mapping mapping;
    private final SlotSet slots;

    public SwitchMarks(Cluster source, String job, Mapping mapping) {
        this.source = source;
        this.job = job;
        this.mapping = mapping;
        this.slots = KeyScan.Scope.of(mapping.sources()).slots();
    }

    /** The hash that holds the marks of all jobs, each under its name. */
    public static Key hashIn(int slot) {
        return OwnKeys.inSlot(slot, "switches");
    }

    public byte[] field() {
        return job.getBytes(UTF_8);
    }

    /** The hash in the first source slot. */
    Key firstHash() {
        return hashIn(slots.stream().findFirst().orElseThrow());
    }

    public void record(JobLock lock, SwitchMark mark) {
        source.call(MARK.on(List.of(firstHash()), lock, job, Json.write(mark)));
    }

    /** The first slot's mark. It asks once, so that a job can be watched while that node is away. */
    @Nullable
    SwitchMark glance() {
        try {
            Key hash = firstHash();
            return parse(source.on(source.topology().owner(hash.slot()))
                    .call(Command.of("HMGET", hash, job))
                    .items()
                    .get(0));
        } catch (TransientFault e) {
            return null;
        }
    }

    /** The newest mark in any source slot. */
    public @Nullable SwitchMark newest() {
        return source
                .callAll(slots.stream()
                        .mapToObj(slot -> Command.of("HMGET", hashIn(slot), job))
                        .toList())
                .stream()
                .flatMap(reply -> Stream.ofNullable(parse(reply.items().get(0))))
                .max(Comparator.comparingLong(SwitchMark::epoch).thenComparing(SwitchMark::deleted))
                .orElse(null);
    }

    /** Refuses if old names in these slots may have been deleted by a later epoch of this job, or by another job. */
    public void refuseIfCleanedUp(IntStream oldSlots, long epoch) {
        for (ServerReply hash : source.callAll(oldSlots.distinct()
                .mapToObj(slot -> Command.of("HGETALL", hashIn(slot)))
                .toList())) {
            hash.fields().forEach((owner, stored) -> {
                SwitchMark mark = Objects.requireNonNull(parse(stored));
                if (owner.equals(job) && mark.epoch() > epoch) {
                    throw Transitions.wentBack(job);
                }
                if (!owner.equals(job) && !mark.most().isEmpty() && mayOverlap(owner)) {
                    throw RetagException.refused("overlap: job " + owner + " has switched keys that this job has copied"
                            + " too, so their new names may be live and were not deleted. Abort job " + job + ".");
                }
            });
        }
    }

    /** A job that has lost its gate may have any rules. */
    private boolean mayOverlap(String other) {
        Mapping rules = new JobStore(source, other).read().rules();
        return rules == null || Overlap.of(mapping, true, rules, true) != null;
    }

    public void removeAll(JobLock lock) {
        List<Key> hashes = slots.stream().mapToObj(SwitchMarks::hashIn).toList();
        source.callAll(hashes.stream()
                        .map(hash -> lock.fenced(hash, Command.of("HDEL", hash, job)))
                        .toList())
                .forEach(ServerReply::orThrow);
    }

    private static @Nullable SwitchMark parse(ServerReply stored) {
        SwitchMark mark = stored.isNil() ? null : Json.read(stored.text(), SwitchMark.class);
        if (mark != null && mark.version() > SwitchMark.VERSION) {
            throw RetagException.refused("A switch mark was written by a newer retag. Upgrade retag.");
        }
        return mark;
    }
}
