package dev.retag.client;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.retag.client.connector.Connector;
import dev.retag.client.connector.GateLink;
import dev.retag.client.protocol.CheckIn;
import dev.retag.client.protocol.GateMachine;
import dev.retag.client.protocol.Reading;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.Semaphore;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The thread that checks in: regularly, on a message, and when the machine has something to report. It is public for
 * retag's proxy; applications use {@link Gate}.
 */
public final class CheckInLoop {
    private static final Logger LOG = System.getLogger(Gate.class.getName());
    private static final long PERIOD = MILLISECONDS.toNanos(100);

    /** A hold that expires, because retag died, is announced by no message. */
    private static final long PERIOD_IN_HOLD = MILLISECONDS.toNanos(20);

    private static final long SUBSCRIBE_PERIOD = MILLISECONDS.toNanos(1000);

    /** What a proxy adds to each check-in. A library client has only the gate. */
    public interface Fallback {
        /** For a client with no catalogue. */
        Fallback NONE = new Fallback() {};

        /** The check-in as the gate is to see it. */
        default CheckIn toSend(CheckIn checkIn) {
            return checkIn;
        }

        /** False if the gate is known to be lost, or to have gone back in time. */
        default boolean believes(Reading reading) {
            return true;
        }

        /** What can finish a check-in that has failed, or null. It may block. */
        default @Nullable Reading standIn(CheckIn checkIn) {
            return null;
        }
    }

    private final String job;
    private final GateMachine machine;
    private final GateLink link;
    private final Consumer<@Nullable RuntimeException> checkedIn;
    private final Semaphore alarm;
    private final Fallback fallback;
    private final Thread thread;

    private volatile boolean messaged;
    private long subscribeAt = System.nanoTime();
    private boolean warnedOfChannel;
    private boolean registered;
    private @Nullable String trouble;

    /** {@code checkedIn} is told of each check-in, with the failure if it got no answer. The machine rings {@code alarm}. */
    public CheckInLoop(
            String job,
            GateMachine machine,
            GateLink link,
            Consumer<@Nullable RuntimeException> checkedIn,
            Semaphore alarm) {
        this(job, machine, link, checkedIn, alarm, Fallback.NONE);
    }

    /** The same, for a proxy. */
    public CheckInLoop(
            String job,
            GateMachine machine,
            GateLink link,
            Consumer<@Nullable RuntimeException> checkedIn,
            Semaphore alarm,
            Fallback fallback) {
        this.fallback = fallback;
        this.job = job;
        this.machine = machine;
        this.link = link;
        this.checkedIn = checkedIn;
        this.alarm = alarm;
        this.thread = new Thread(this::run, "retag-gate-" + job);
        thread.setDaemon(true);
    }

    /** Starts the thread. */
    public void start() {
        thread.start();
    }

    /** Has a check-in begin without waiting for the next regular one. */
    public void checkInNow() {
        messaged = true;
        alarm.release();
    }

    /** Waits for the thread to leave the gate. If operations outlast the wait, it stays until they end. */
    public void awaitEnd(Duration maxWait) {
        try {
            thread.join(maxWait.plus(Connector.TIMEOUT).toMillis());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private void run() {
        try {
            while (!isFinished()) {
                pause(checkIn());
            }
            if (registered) {
                link.leave();
            }
        } catch (InterruptedException e) {
            machine.close();
        } catch (RuntimeException e) {
            warn("Could not leave the gate (" + e.getMessage() + "). retag drops this client after one lease.");
        } finally {
            link.close();
        }
    }

    private boolean isFinished() {
        return machine.isClosed() && machine.isIdle();
    }

    /** Whether the check-in was answered. */
    private boolean checkIn() {
        messaged = false;
        CheckIn checkIn = machine.begin(System.nanoTime());
        try {
            Reading reading = link.checkIn(fallback.toSend(checkIn).entry());
            registered = true;
            if (!fallback.believes(reading)) {
                throw new IllegalStateException("the gate is gone, or has gone back in time; run `retag recover`");
            }
            listen();
            boolean replicated = machine.needsReplicas(reading) && link.awaitReplicas();
            machine.finish(checkIn, reading, replicated, System.nanoTime());
        } catch (RuntimeException e) {
            Reading standIn = fallback.standIn(checkIn);
            return standIn == null ? failed(e) : stoodIn(checkIn, standIn, e);
        } catch (LinkageError e) {
            return failed(link.unsupported(e));
        }
        checkedIn.accept(null);
        report(
                machine.refusesTarget()
                        ? "The job moves keys to another cluster, so this client blocks its cutover. Join with"
                                + " followTarget(), and send each command where its Route says."
                        : machine.fault(),
                null);
        return true;
    }

    private boolean stoodIn(CheckIn checkIn, Reading standIn, RuntimeException cause) {
        machine.finish(checkIn, standIn, true, System.nanoTime());
        checkedIn.accept(null);
        report("Check-ins fail, so the proxy goes by the catalogue.", cause);
        return false;
    }

    private boolean failed(RuntimeException cause) {
        checkedIn.accept(cause);
        report("Check-ins fail. Operations on moving keys go on for half a lease, then wait.", cause);
        return false;
    }

    private void listen() {
        if (link.isListening() || System.nanoTime() - subscribeAt < 0) {
            return;
        }
        try {
            link.listen(this::checkInNow);
            // A message may have been missed before the subscription stood.
            checkInNow();
            subscribeAt = System.nanoTime() + SUBSCRIBE_PERIOD;
        } catch (RuntimeException e) {
            subscribeAt = System.nanoTime() + 10 * SUBSCRIBE_PERIOD;
            if (!warnedOfChannel) {
                warnedOfChannel = true;
                warn("Cannot subscribe to the gate's channel (" + e.getMessage()
                        + "), so a hold takes up to 100 ms longer. Allow SUBSCRIBE and the channel.");
            }
        }
    }

    /** After a failure nothing cuts the pause short, or an unreachable gate would be called in a tight loop. */
    private void pause(boolean answered) throws InterruptedException {
        long period = machine.isHolding() ? PERIOD_IN_HOLD : PERIOD;
        long quarterLease = machine.leaseNanos() / 4;
        long due = System.nanoTime() + (quarterLease > 0 ? Math.min(period, quarterLease) : period);
        do {
            alarm.drainPermits();
            if (isFinished() || (answered && (messaged || machine.wantsCheckIn()))) {
                return;
            }
        } while (due - System.nanoTime() > 0 && alarm.tryAcquire(due - System.nanoTime(), NANOSECONDS));
    }

    /** Logs a trouble when it begins and when it ends, not on every check-in. Before joining, the caller is told. */
    private void report(@Nullable String now, @Nullable RuntimeException cause) {
        if (machine.hasJoined() && !isFinished() && !Objects.equals(now, trouble)) {
            trouble = now;
            if (now == null) {
                LOG.log(Level.INFO, "retag job " + job + ": Check-ins work again.");
            } else {
                warn(cause == null ? now : now + " Cause: " + cause.getMessage());
            }
        }
    }

    private void warn(String message) {
        LOG.log(Level.WARNING, "retag job " + job + ": " + message);
    }
}
