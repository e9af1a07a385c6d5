package dev.retag.it.simulation;

import static dev.retag.it.simulation.World.MS;

import dev.retag.client.names.Key;
import dev.retag.client.protocol.CheckIn;
import dev.retag.client.protocol.GateMachine;
import dev.retag.client.protocol.Operation;
import dev.retag.client.protocol.Reading;
import dev.retag.client.protocol.Verdict;
import dev.retag.engine.catalogue.RunningProxies.Connection;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;
import java.util.function.LongSupplier;

/** An application process: the library's real state machine, a check-in thread and two workers. */
final class Client {
    private static final long TIMEOUT = 200 * MS;
    private static final long WAIT = 100 * MS;

    /** The check-in script. */
    interface Wire {
        Reading checkIn(String client, String entry);
    }

    final String id;

    private final World world;
    private final GateServer server;
    private final Data data;
    private final Tally tally;
    private final Wire wire;
    private final LongSupplier clock;
    private final boolean waits;
    private final boolean hasty;

    /** Both are null unless it is a proxy. */
    private final Sockets sockets;

    private final ProxySide proxy;

    private final GateMachine machine = new GateMachine(false, this::wake);
    private final List<Runnable> waiters = new ArrayList<>();

    private long checkInsPausedUntil;
    private long workersPausedUntil;
    private long cutOffUntil;
    private Connection connection;
    private long namedAt;
    private long freezeFor;
    private boolean ended;
    private boolean checkingIn;
    private boolean messaged;
    private long lastBeat;
    private long lastStart;
    private long lastAnswer;

    Client(
            String id,
            World world,
            GateServer server,
            Data data,
            Tally tally,
            Sabotage sabotage,
            Sockets sockets,
            Primaries primaries) {
        this.sockets = sockets;
        this.hasty = sabotage == Sabotage.A_PROXY_USES_A_CONNECTION_NEWER_THAN_ITS_CHECK_IN;
        this.id = id;
        this.world = world;
        this.server = server;
        this.data = data;
        this.tally = tally;
        this.wire = sabotage.wire(server::checkIn, world);
        this.clock = sabotage.clientClock(world::now);
        this.waits = sabotage != Sabotage.CLIENTS_RELY_ON_AN_ENTRY_THAT_IS_NOT_REPLICATED;
        this.proxy = sockets == null
                ? null
                : new ProxySide(world, primaries, machine, sabotage, clock, this::onCheckInThread, this::hearCatalogue);
        if (proxy == null) {
            onCheckInThread(0, this::checkIn);
        }
        think(id + ".a");
        think(id + ".b");
    }

    /** The two may wake in either order, as threads do after a long pause. */
    void pause(long checkIns, long workers) {
        world.note("%s pauses: check-ins %d ms, workers %d ms", id, checkIns / MS, workers / MS);
        checkInsPausedUntil = Math.max(checkInsPausedUntil, world.now() + checkIns);
        workersPausedUntil = Math.max(workersPausedUntil, world.now() + workers);
    }

    /** The whole process stops once its next operation has entered, with the command still in a buffer. */
    void freezeBeforeNextWrite(long duration) {
        freezeFor = duration;
        world.after(200 * MS, () -> freezeFor = 0);
    }

    /** It cannot reach the gate's node, but still reaches the data. */
    void cutOff(long duration) {
        world.note("%s is cut off from the gate for %d ms", id, duration / MS);
        cutOffUntil = Math.max(cutOffUntil, world.now() + duration);
    }

    /** A proxy cannot read the catalogue either, but still reaches the data. */
    void isolate(long duration) {
        cutOff(duration);
        if (proxy != null) {
            proxy.cutOff(duration);
        }
    }

    private void hearCatalogue() {
        if (proxy.knowsTheJob() && lastBeat == 0) {
            checkIn();
        }
        wakeWaiters();
    }

    private void wakeWaiters() {
        waiters.forEach(waiter -> onWorker(world.latency(), waiter));
        waiters.clear();
    }

    void stop(boolean gracefully) {
        world.note("%s %s", id, gracefully ? "closes" : "dies");
        ended |= !gracefully;
        machine.close();
    }

    boolean isRunning() {
        return !machine.isClosed();
    }

    boolean hasStartedAnOperationSince(long time) {
        return lastStart >= time && !machine.isHolding();
    }

    void message() {
        if (reachesGate()) {
            messaged = true;
            wake();
        }
    }

    private boolean reachesGate() {
        return world.now() >= cutOffUntil && server.isUp();
    }

    private void onCheckInThread(long delay, Runnable action) {
        schedule(delay, () -> checkInsPausedUntil, action);
    }

    private void onWorker(long delay, Runnable action) {
        schedule(delay, () -> workersPausedUntil, action);
    }

    private void schedule(long delay, LongSupplier pausedUntil, Runnable action) {
        world.after(delay, () -> {
            if (world.now() < pausedUntil.getAsLong()) {
                schedule(pausedUntil.getAsLong() - world.now(), pausedUntil, action);
            } else if (!ended) {
                action.run();
            }
        });
    }

    private void wake() {
        onCheckInThread(world.latency(), () -> {
            if (!checkingIn && lastBeat > 0 && (messaged || machine.wantsCheckIn())) {
                checkIn();
            }
        });
    }

    private void checkIn() {
        if (machine.isClosed() && machine.isIdle() && reachesGate()) {
            server.leave(id);
            ended = true;
            return;
        }
        checkingIn = true;
        messaged = false;
        CheckIn checkIn = machine.begin(clock.getAsLong());
        lastBeat = checkIn.beat();
        world.after(world.latency(), () -> deliver(checkIn));
    }

    private void deliver(CheckIn checkIn) {
        String entry = proxy == null ? checkIn.entry() : proxy.entry(checkIn);
        if (!reachesGate()) {
            if (server.isUp() && world.chance(0.2)) {
                // The request was only delayed, and lands after the client has given up on it.
                world.after(cutOffUntil - world.now() + world.upTo(TIMEOUT), () -> wire.checkIn(id, entry));
            }
            onCheckInThread(TIMEOUT, () -> goByTheCatalogue(checkIn));
            return;
        }
        Reading reading = wire.checkIn(id, entry);
        long primary = server.primarySince();
        long lag = server.replicaLag();
        onCheckInThread(world.latency(), () -> {
            if (proxy != null && !proxy.believes(reading)) {
                goByTheCatalogue(checkIn);
                return;
            }
            if (!machine.needsReplicas(reading)) {
                finish(checkIn, reading, false);
                return;
            }
            if (!waits && reading.gate().get("epoch").equals(reading.gate().get("durable"))) {
                finish(checkIn, reading, true);
                return;
            }
            world.after(Math.min(lag, WAIT), () -> {
                boolean replicated = lag <= WAIT && primary == server.primarySince() && reachesGate();
                onCheckInThread(world.latency(), () -> finish(checkIn, reading, replicated));
            });
        });
    }

    private void goByTheCatalogue(CheckIn checkIn) {
        if (proxy == null) {
            rest();
            return;
        }
        proxy.read();
        onCheckInThread(12 * MS, () -> {
            Reading standIn = proxy.standIn(checkIn);
            if (standIn == null) {
                rest();
            } else {
                tally.count("check-ins answered by the catalogue");
                finish(checkIn, standIn, true);
            }
        });
    }

    private void finish(CheckIn checkIn, Reading reading, boolean replicated) {
        machine.finish(checkIn, reading, replicated, clock.getAsLong());
        lastAnswer = world.now();
        wakeWaiters();
        rest();
        wake();
    }

    private void rest() {
        checkingIn = false;
        long beat = lastBeat;
        onCheckInThread(machine.isHolding() ? 20 * MS : 100 * MS, () -> {
            if (beat == lastBeat) {
                checkIn();
            }
        });
    }

    /** A worker that waits for a moving key tries no other, so while cut off some keep to the one that may stay. */
    private Key anyKey() {
        return !reachesGate() && world.chance(0.98) ? Data.CART : world.oneOf(Data.KEYS);
    }

    private void think(String worker) {
        if (isRunning()) {
            onWorker(world.upTo(60 * MS), () -> enter(worker, anyKey(), true, () -> think(worker)));
        }
    }

    private void enter(String worker, Key key, boolean outermost, Runnable then) {
        Key[] keys = {key};
        if (proxy != null && connection == null) {
            connection = sockets.open(id);
            namedAt = clock.getAsLong();
            proxy.read();
            message();
        }
        Connection chosen = connection;
        if (proxy != null && !proxy.knowsTheJob() && isRunning() && proxy.mayServeWithoutAJob(namedAt)) {
            enterWithoutAJob(worker, key, chosen, then);
            return;
        }
        Operation entered = proxy == null
                ? machine.tryEnter(keys, worker, clock.getAsLong())
                : proxy.tryEnter(keys, worker, namedAt);
        Operation operation =
                entered == null && proxy == null ? machine.tryEnterInside(keys, worker, clock.getAsLong()) : entered;
        if (operation == null) {
            if (isRunning()) {
                waiters.add(() -> enter(worker, key, outermost, then));
            } else {
                then.run();
            }
            return;
        }
        started();
        if (world.now() - lastAnswer > GateServer.LEASE_MS * MS) {
            tally.count("operations on unmoved keys with no lease");
        }
        tally.count(entered == null ? "inner operations let through a hold" : "operations");
        Runnable write = () -> onWorker(world.latency(), () -> write(worker, key, operation, chosen, then));
        if (outermost && proxy == null && world.chance(0.1)) {
            onWorker(world.upTo(80 * MS), () -> enter(worker, anyKey(), false, write));
        } else {
            write.run();
        }
    }

    private void started() {
        lastStart = world.now();
        if (freezeFor > 0) {
            pause(freezeFor, freezeFor + world.upTo(20 * MS) - 10 * MS);
            freezeFor = 0;
        }
    }

    /** Some of these block for a while, as a BLPOP does. */
    private void enterWithoutAJob(String worker, Key key, Connection chosen, Runnable then) {
        started();
        tally.count("operations before the job was known");
        proxy.runningWithoutAJob++;
        onWorker(world.chance(0.2) ? world.upTo(300 * MS) : world.latency(), () -> {
            if (reachesNode(chosen)) {
                apply(worker, key, key).run();
            }
            proxy.runningWithoutAJob--;
            then.run();
        });
    }

    private boolean reachesNode(Connection chosen) {
        if (sockets == null || sockets.isOpen(chosen)) {
            return true;
        }
        connection = chosen.equals(connection) ? null : connection;
        return hasty;
    }

    /** Writes under this name, and returns what acknowledges that. */
    private Runnable apply(String worker, Key key, Key name) {
        BitSet missing = data.missing(key, name);
        int write = data.write(name);
        return () -> {
            if (!missing.isEmpty()) {
                throw new Violation(
                        Violation.Kind.LOST_WRITE,
                        worker + " found " + name + " without " + missing.cardinality() + " writes");
            }
            data.acknowledge(key, write);
        };
    }

    private void write(String worker, Key key, Operation operation, Connection chosen, Runnable then) {
        if (!reachesNode(chosen)) {
            machine.end(operation, clock.getAsLong());
            then.run();
            return;
        }
        Runnable acknowledge = apply(worker, key, Objects.requireNonNullElse(operation.switchedName(0), key));
        if (sockets != null) {
            // Behind the fence, a write that reaches a node is never lost, even if the proxy is in doubt about it.
            acknowledge.run();
        }
        onWorker(
                world.latency(), () -> settle(operation, machine.end(operation, clock.getAsLong()), acknowledge, then));
    }

    private void settle(Operation operation, Verdict verdict, Runnable acknowledge, Runnable then) {
        if (verdict == Verdict.PENDING) {
            waiters.add(() -> settle(operation, machine.judge(operation), acknowledge, then));
            return;
        }
        if (verdict == Verdict.SAFE) {
            acknowledge.run();
        } else {
            tally.count("operations in doubt");
        }
        then.run();
    }
}
