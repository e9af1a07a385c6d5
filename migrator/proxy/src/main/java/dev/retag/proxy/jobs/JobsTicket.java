package dev.retag.proxy.jobs;

import dev.retag.client.names.Key;
import dev.retag.client.names.SlotSet;
import dev.retag.client.names.Slots;
import dev.retag.client.protocol.GateMachine;
import dev.retag.client.protocol.Operation;
import dev.retag.client.protocol.Terms;
import dev.retag.client.protocol.Verdict;
import dev.retag.proxy.route.JobNames;
import dev.retag.proxy.route.Location;
import dev.retag.proxy.route.Placement;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** An operation's place at the gate of every job that was open when it began. */
final class JobsTicket implements Ticket {
    private final Jobs jobs;
    private final Placement keys;
    private final boolean anyKey;
    private final List<Membership> members;
    private final Operation[] operations;
    private @Nullable Operation registration;
    private int entered;

    /** A bit for each operation that has ended in a doubt which a check-in can settle. */
    private @Nullable BitSet pending;

    JobsTicket(Jobs jobs, Placement keys, boolean anyKey, List<Membership> members) {
        this.jobs = jobs;
        this.keys = keys;
        this.anyKey = anyKey;
        this.members = members;
        this.operations = new Operation[members.size()];
    }

    /** False if some gate does not admit it under these terms. It must be ended either way. */
    @SuppressWarnings("ReferenceEquality") // A machine keeps its terms until the gate changes.
    boolean enter(List<Terms> terms, long namedAt, long now) {
        registration = jobs.running().tryEnter(GateMachine.ANY_KEY, this, now);
        Key[] names = (anyKey || members.isEmpty()) ? GateMachine.ANY_KEY : namesBeforeOpenJobs();
        while (entered < operations.length) {
            Operation operation = members.get(entered).tryEnter(names, namedAt, now);
            if (operation == null) {
                return false;
            }
            operations[entered] = operation;
            if (operation.terms() != terms.get(entered++)) {
                return false;
            }
        }
        return registration != null;
    }

    private Key[] namesBeforeOpenJobs() {
        Key[] names = new Key[keys.size()];
        for (int i = 0; i < names.length; i++) {
            Location key = keys.get(i);
            JobNames mover = key.job();
            names[i] = (mover != null && !mover.forgotten()) ? key.oldName() : key.live();
        }
        return names;
    }

    /** Whether it began before the proxy knew of this job, and runs in a slot that can hold the job's old names. */
    boolean predates(Membership member) {
        if (members.contains(member)) {
            return false;
        }
        SlotSet oldSlots = JobNames.oldSlots(member.machine().terms().mapping());
        return anyKey || keys.all().stream().anyMatch(key -> oldSlots.contains(key.place() % Slots.COUNT));
    }

    @Override
    public Verdict end(long now) {
        Verdict worst = Verdict.SAFE;
        for (int i = 0; i < entered; i++) {
            Verdict verdict = members.get(i).machine().end(operations[i], now);
            if (verdict == Verdict.PENDING) {
                pending = pending == null ? new BitSet() : pending;
                pending.set(i);
            }
            worst = worse(worst, verdict);
        }
        if (registration != null) {
            jobs.running().end(registration, now);
        }
        return worst;
    }

    @Override
    public Verdict judge() {
        return (pending == null ? IntStream.empty() : pending.stream())
                .mapToObj(i -> members.get(i).judge(operations[i]))
                .reduce(Verdict.SAFE, JobsTicket::worse);
    }

    private static Verdict worse(Verdict one, Verdict other) {
        return one.compareTo(other) > 0 ? one : other;
    }

    @Override
    public boolean mustYield() {
        for (int i = 0; i < entered; i++) {
            if (members.get(i).machine().blocksDrain(operations[i])) {
                return true;
            }
        }
        return jobs.members().stream().anyMatch(this::predates);
    }
}
