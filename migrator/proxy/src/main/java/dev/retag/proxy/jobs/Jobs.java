package dev.retag.proxy.jobs;

import dev.retag.client.connector.GateLink;
import dev.retag.client.names.SlotSet;
import dev.retag.client.protocol.Catalogue;
import dev.retag.client.protocol.CatalogueEntry;
import dev.retag.client.protocol.CatalogueEntry.Status;
import dev.retag.client.protocol.GateMachine;
import dev.retag.client.protocol.Terms;
import dev.retag.proxy.route.JobNames;
import dev.retag.proxy.route.Naming;
import dev.retag.proxy.route.Placement;
import dev.retag.proxy.upstream.Backend;
import dev.retag.proxy.upstream.OwnConnector;
import dev.retag.redis.split.Relaxations;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Every job of the catalogue, as one naming and one admission. Jobs come and go while the proxy runs. */
public final class Jobs implements Admission {
    private static final Logger LOG = LoggerFactory.getLogger(Jobs.class);

    /**
     * What follows from one catalogue and one reading of each open job's gate.
     *
     * @param terms those of each member
     * @param fault why no key can be served, or null
     */
    private record Snapshot(
            Catalogue catalogue,
            List<Membership> members,
            List<Terms> terms,
            Naming naming,
            @Nullable String fault) {
        @SuppressWarnings("ReferenceEquality") // Both are kept until they change.
        boolean isCurrent(Catalogue newest) {
            for (int i = 0; i < members.size(); i++) {
                if (members.get(i).machine().terms() != terms.get(i)) {
                    return false;
                }
            }
            return catalogue == newest;
        }
    }

    private final Backend control;
    private final String proxyId;
    private final CatalogueWatch catalogue;
    private final OldNameUse use;
    private final OldNameWatch strays;

    /** No gate stands behind it. It only knows which operations are running, for a job that appears meanwhile. */
    private final GateMachine running = GateMachine.withoutGate();

    private final Map<CatalogueEntry, JobNames> forgotten = new HashMap<>();

    /** Jobs of an earlier release, which have a gate and no entry. */
    private final Set<String> unlisted = new TreeSet<>();

    private volatile Snapshot snapshot = new Snapshot(Catalogue.EMPTY, List.of(), List.of(), Naming.NONE, null);
    private volatile Runnable onChange = () -> {};
    private boolean closed;

    public Jobs(Backend control, String proxyId) {
        this.control = control;
        this.proxyId = proxyId;
        this.catalogue = new CatalogueWatch(control, this::changed);
        this.use = new OldNameUse(catalogue.view());
        this.strays = new OldNameWatch(control, catalogue, this::naming);
    }

    /**
     * Returns once the live name of every key is known.
     *
     * @param required a job that must exist, or null
     * @param wake runs whenever something that waits may be able to go on
     */
    public void start(@Nullable String required, Duration maxWait, Runnable wake) {
        onChange = wake;
        catalogue.start(maxWait);
        EarlierJobs earlier = new EarlierJobs(control);
        Set<String> found = earlier.notIn(catalogue.view().known().catalogue(), required);
        synchronized (this) {
            unlisted.addAll(found);
            rebuild();
        }
        for (Membership member : members()) {
            if (found.contains(member.job())) {
                member.awaitJoined(maxWait);
                earlier.refuseIfGoneBack(member.job(), member.machine().terms());
            }
        }
        refuseOtherTarget(required);
        control.loop().execute(() -> {
            control.loop().every(OldNameUse.PERIOD_MS, use::publish);
            strays.start();
        });
    }

    /** Serving switched keys from any other cluster than the job's would lose them all. */
    private void refuseOtherTarget(@Nullable String required) {
        Snapshot now = current();
        String fault = now.fault();
        for (Membership member : now.members()) {
            String url = member.machine().terms().target();
            if (member.job().equals(required)
                    && url == null
                    && control.clusters().hasTarget()
                    && now.naming().jobs().stream().noneMatch(JobNames::onTarget)) {
                fault =
                        "The job keeps its keys on one cluster. Leave out --target-url, or give it to `retag init` first.";
            } else if (member.job().equals(required) && url != null && !reaches(url)) {
                fault = otherTarget(member.job(), url);
            }
        }
        if (fault != null) {
            throw new ProxyException(ProxyException.Kind.REFUSED, fault);
        }
    }

    private boolean reaches(@Nullable String target) {
        return target == null || target.isEmpty() || control.clusters().isTarget(target);
    }

    private static String otherTarget(String job, String url) {
        return "Job " + job + " moves keys to " + url + ". Give that as --target-url.";
    }

    private void changed() {
        var unused = current();
        onChange.run();
    }

    private Snapshot current() {
        Snapshot known = snapshot;
        return known.isCurrent(catalogue.view().known().catalogue()) ? known : rebuild();
    }

    private synchronized Snapshot rebuild() {
        Catalogue newest = catalogue.view().known().catalogue();
        List<CatalogueEntry> chain = newest.chain();
        List<Membership> before = snapshot.members();
        List<Membership> members = closed
                ? before
                : openJobs(newest).stream()
                        .map(job -> before.stream()
                                .filter(member -> member.job().equals(job))
                                .findFirst()
                                .orElseGet(() -> join(job)))
                        .toList();
        List<Terms> terms =
                members.stream().map(member -> member.machine().terms()).toList();
        List<JobNames> names = new ArrayList<>();
        String fault = null;
        forgotten.keySet().retainAll(new HashSet<>(chain));
        for (CatalogueEntry entry : chain) {
            if (entry.status() == Status.FORGOTTEN) {
                names.add(forgotten.computeIfAbsent(entry, Jobs::namesOf));
                fault = reaches(entry.target()) ? fault : otherTarget(entry.job(), entry.target());
            }
        }
        for (int i = 0; i < members.size(); i++) {
            Terms gate = terms.get(i);
            String job = members.get(i).job();
            // Until something is switched, a target that this proxy lacks only keeps it from reporting a drain.
            names.add(new JobNames(
                    job,
                    gate.mapping(),
                    gate.switched(),
                    gate.target() != null,
                    false,
                    gate.epoch(),
                    Relaxations.fromFields(gate.fields())));
            fault = (gate.switched().isEmpty() || reaches(gate.target()))
                    ? fault
                    : otherTarget(job, String.valueOf(gate.target()));
        }
        Naming naming = snapshot.naming().jobs().equals(names) ? snapshot.naming() : new Naming(names);
        snapshot = new Snapshot(newest, members, terms, naming, fault);
        // Only now, so that an operation that a new member's drain does not find has seen the new snapshot.
        members.stream().filter(member -> !before.contains(member)).forEach(Membership::start);
        before.stream().filter(member -> !members.contains(member)).forEach(Membership::close);
        return snapshot;
    }

    private Set<String> openJobs(Catalogue newest) {
        unlisted.removeIf(
                job -> newest.chain().stream().anyMatch(entry -> entry.job().equals(job)));
        Set<String> open = new TreeSet<>(unlisted);
        newest.chain().stream().filter(CatalogueEntry::isOpen).forEach(entry -> open.add(entry.job()));
        return open;
    }

    private static JobNames namesOf(CatalogueEntry entry) {
        return new JobNames(
                entry.job(),
                entry.rules(),
                SlotSet.ALL,
                !entry.target().isEmpty(),
                true,
                entry.epoch(),
                Relaxations.fromFields(entry.gate()));
    }

    private Membership join(String job) {
        LOG.info("Joining the gate of job {}", job);
        return new Membership(
                job,
                new GateLink(new OwnConnector(control), job, proxyId),
                catalogue,
                this::mayReportDrain,
                this::changed);
    }

    private boolean mayReportDrain(Membership member) {
        return reaches(member.machine().terms().target())
                && !running.isRunningFor(ticket -> ((JobsTicket) ticket).predates(member));
    }

    GateMachine running() {
        return running;
    }

    List<Membership> members() {
        return snapshot.members();
    }

    @Override
    public Naming naming() {
        return current().naming();
    }

    @Override
    @SuppressWarnings("ReferenceEquality")
    public @Nullable Ticket tryEnter(Placement keys, boolean anyKey, long namedAt, long now) {
        // Any key may belong to a job that this proxy has not seen, whose switch has not seen this connection.
        if (!catalogue.readSince(namedAt) || !catalogue.view().isFresh(now)) {
            return null;
        }
        Snapshot seen = current();
        if (keys.naming() != seen.naming() || seen.fault() != null) {
            return null;
        }
        JobsTicket ticket = new JobsTicket(this, keys, anyKey, seen.members());
        if (!ticket.enter(seen.terms(), namedAt, now) || snapshot != seen) {
            ticket.end(now);
            return null;
        }
        use.note(keys);
        return ticket;
    }

    @Override
    public @Nullable String fault() {
        Snapshot seen = current();
        return Stream.concat(
                        Stream.ofNullable(seen.fault()),
                        seen.members().stream()
                                .flatMap(member ->
                                        Stream.ofNullable(member.machine().fault())))
                .findFirst()
                .orElse(null);
    }

    @Override
    public String whyWaiting() {
        return members().stream()
                .filter(member -> member.hasTrouble() || !member.isInGoodStanding())
                .findFirst()
                .filter(member -> catalogue.view().isFresh(System.nanoTime()))
                .map(Membership::whyWaiting)
                .orElse("the catalogue cannot be read on most primaries (" + catalogue.trouble() + ")");
    }

    @Override
    public boolean isHolding() {
        for (Membership member : members()) {
            if (member.machine().isHolding()) {
                return true;
            }
        }
        return false;
    }

    @Override
    public boolean isInGoodStanding() {
        return catalogue.view().isFresh(System.nanoTime())
                && fault() == null
                && members().stream().allMatch(Membership::isInGoodStanding);
    }

    @Override
    public boolean checkedInSince(long time) {
        return members().stream().filter(member -> !member.checkedInSince(time)).count() == 0;
    }

    /** How often something has been seen to write an old name directly. */
    public long strayWrites() {
        return strays.count();
    }

    /** Admits nothing more, and leaves each gate once nothing is running. */
    public void leave(Duration maxWait) {
        synchronized (this) {
            closed = true;
        }
        running.close();
        members().forEach(Membership::close);
        members().forEach(member -> member.awaitEnd(maxWait));
    }
}
