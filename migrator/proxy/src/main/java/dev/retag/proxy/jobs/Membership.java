package dev.retag.proxy.jobs;

import dev.retag.client.CheckInLoop;
import dev.retag.client.connector.ErrorReply;
import dev.retag.client.connector.GateLink;
import dev.retag.client.names.Key;
import dev.retag.client.protocol.CatalogueEntry;
import dev.retag.client.protocol.CheckIn;
import dev.retag.client.protocol.GateMachine;
import dev.retag.client.protocol.Operation;
import dev.retag.client.protocol.ProxyGate;
import dev.retag.client.protocol.Reading;
import dev.retag.client.protocol.Verdict;
import java.time.Duration;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The proxy's place at the gate of one open job. Any thread may use it. */
final class Membership implements CheckInLoop.Fallback {
    private static final long CATALOGUE_WAIT = TimeUnit.SECONDS.toNanos(1);

    private final String job;
    private final CatalogueWatch catalogue;
    private final GateMachine machine;
    private final ProxyGate gate;
    private final CheckInLoop loop;
    private final Predicate<Membership> mayReportDrain;
    private volatile @Nullable RuntimeException lastFailure;

    /** @param onCheckIn runs after each check-in */
    Membership(
            String job,
            GateLink link,
            CatalogueWatch catalogue,
            Predicate<Membership> mayReportDrain,
            Runnable onCheckIn) {
        Semaphore alarm = new Semaphore(0);
        this.job = job;
        this.catalogue = catalogue;
        this.mayReportDrain = mayReportDrain;
        this.machine = new GateMachine(true, alarm::release);
        this.gate = new ProxyGate(job, machine, catalogue.view(), System.nanoTime());
        this.loop = new CheckInLoop(
                job,
                machine,
                link,
                failure -> {
                    lastFailure = failure;
                    onCheckIn.run();
                },
                alarm,
                this);
    }

    void start() {
        loop.start();
    }

    /** For a job with no entry in the catalogue, of which only the gate tells. */
    void awaitJoined(Duration maxWait) {
        long deadline = System.nanoTime() + maxWait.toNanos();
        while (!machine.hasJoined()) {
            if (machine.fault() != null) {
                throw new ProxyException(
                        ProxyException.Kind.REFUSED,
                        machine.fault()
                                + " For a new job leave out the plan, or run `retag init`. For a job that was forgotten before any proxy of this release ran, give --switched.");
            }
            if (lastFailure instanceof ErrorReply reply && reply.isDenial()) {
                throw new ProxyException(
                        ProxyException.Kind.REFUSED,
                        "Redis refused the check-in (" + reply.getMessage()
                                + "). Give the proxy's user the rights in docs/access.md.");
            }
            if (System.nanoTime() - deadline > 0) {
                throw new ProxyException(
                        ProxyException.Kind.UNREACHABLE, "Could not join the gate: " + whyWaiting() + ".");
            }
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(2));
        }
    }

    String job() {
        return job;
    }

    GateMachine machine() {
        return machine;
    }

    /** Null if the keys are held, or the connection is newer than what the proxy knows of them. */
    @Nullable
    Operation tryEnter(Key[] keys, long namedAt, long now) {
        Operation operation = gate.tryEnter(keys, null, now);
        if (operation == null || gate.mayUse(operation, namedAt)) {
            return operation;
        }
        machine.end(operation, now);
        loop.checkInNow();
        return null;
    }

    /** Once the job is forgotten no check-in comes, and its last epoch tells. */
    Verdict judge(Operation operation) {
        Verdict verdict = machine.judge(operation);
        if (verdict != Verdict.PENDING || !machine.isClosed()) {
            return verdict;
        }
        CatalogueEntry entry = catalogue.view().known().catalogue().entry(job);
        return (entry != null && entry.epoch() == operation.terms().epoch()) ? Verdict.SAFE : Verdict.IN_DOUBT;
    }

    /** Whether a good check-in was sent after this time. If not, one is made now. */
    boolean checkedInSince(long time) {
        if (machine.checkedInSince(time)) {
            return true;
        }
        loop.checkInNow();
        return false;
    }

    boolean isInGoodStanding() {
        return machine.fault() == null && machine.checkedInSince(System.nanoTime() - machine.leaseNanos() / 2);
    }

    boolean hasTrouble() {
        return lastFailure != null || machine.isHolding();
    }

    String whyWaiting() {
        RuntimeException failure = lastFailure;
        if (failure != null) {
            return "job " + job + " may be switching, and its gate cannot be used (" + failure.getMessage() + ")";
        }
        return machine.isHolding()
                ? "the keys are still held, or a switch has not reached the replicas. See `retag status`"
                : "the gate's node does not answer in time";
    }

    @Override
    public CheckIn toSend(CheckIn checkIn) {
        return !machine.isHolding() || mayReportDrain.test(this) ? checkIn : checkIn.undrained();
    }

    @Override
    public boolean believes(Reading reading) {
        return gate.believes(reading);
    }

    @Override
    public @Nullable Reading standIn(CheckIn checkIn) {
        long deadline = System.nanoTime() + CATALOGUE_WAIT;
        while (!catalogue.readSince(checkIn.sentAt()) && System.nanoTime() - deadline < 0) {
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(1));
        }
        return gate.standIn(checkIn);
    }

    /** Admits nothing more, and leaves the gate once nothing is running. */
    void close() {
        machine.close();
    }

    void awaitEnd(Duration maxWait) {
        loop.awaitEnd(maxWait);
    }
}
