package dev.retag.it.simulation;

import static dev.retag.it.simulation.World.MS;

import dev.retag.client.names.Key;
import dev.retag.client.names.Mapping;
import dev.retag.client.names.SlotSet;
import dev.retag.client.protocol.CatalogueEntry;
import dev.retag.client.protocol.ProxyName;
import dev.retag.engine.RetagException;
import dev.retag.engine.redis.wire.TransientFault;
import dev.retag.engine.switchover.Copies;
import dev.retag.engine.switchover.GatePort;
import dev.retag.engine.switchover.Handover;
import dev.retag.engine.switchover.HoldOptions;
import dev.retag.engine.switchover.ProxyFence;
import dev.retag.engine.switchover.RollCall;
import dev.retag.engine.switchover.RuleChange;
import dev.retag.engine.switchover.SwitchStep;
import dev.retag.engine.switchover.Writers;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * One seeded history: an operator runs cutovers, rollbacks and plan changes through the real {@link Handover}, while
 * clients on the real state machine write, and faults strike at the coordinator's steps.
 *
 * <p>In every fourth history the clients are proxies, behind the real {@link ProxyFence}. They start before the job
 * is in the catalogue, and outlive its gate. In a quarter of those, CLIENT KILL is denied and no proxy freezes.
 *
 * <p>Simplified away: Redis itself and retag's scripts are models; all clocks run at one rate; a deposed primary stops
 * serving at once; there is one runner at a time; writers outside the gate and hooks do not occur.
 */
final class Simulation {
    private static final long LEASE = GateServer.LEASE_MS * MS;
    private static final long MAX_HOLD_MS = 400;
    private static final int COMMANDS = 4;

    private enum Fault {
        CLIENT_PAUSES,
        CLIENT_IS_CUT_OFF,
        CLIENT_JOINS,
        CLIENT_STOPS,
        RETAG_FREEZES,
        RETAG_IS_KILLED,
        CONNECTION_IS_RESET,
        REPLICA_STALLS,
        GATE_FAILS_OVER,
        DATA_FAILS_OVER,
        FAILOVER_FORGETS_A_CLIENT,
        A_PRIMARY_LOSES_ITS_CATALOGUE
    }

    final World world;

    private final Sabotage sabotage;
    private final Tally tally;
    private final Data data = new Data();
    private final List<Client> clients = new ArrayList<>();
    private final GateServer server;
    private final List<Fault> faults;
    private final Sockets sockets = new Sockets();
    private final Primaries primaries;
    private final boolean proxies;
    private final boolean mayKill;
    private boolean atRest;
    private Runner runner;

    Simulation(long seed, Sabotage sabotage, Tally tally) {
        this.world = new World(seed);
        this.proxies = seed % 4 == 0;
        this.mayKill = seed % 16 != 0;
        this.primaries = new Primaries(world);
        this.sabotage = sabotage;
        this.tally = tally;
        this.server = new GateServer(world, Data.PLANS.get(0), () -> clients.forEach(Client::message));
        // A few kinds of fault a run, so that rare combinations are not drowned by the others.
        this.faults = List.of(anyFault(), anyFault(), anyFault());
    }

    private Fault anyFault() {
        return world.oneOf(List.of(Fault.values()));
    }

    /** Throws {@link Violation} if a promise is broken. */
    void run() {
        join();
        for (int i = 0; i < COMMANDS; i++) {
            join();
            if (proxies && mayKill && world.chance(0.5)) {
                world.oneOf(clients).freezeBeforeNextWrite(LEASE + world.upTo(2 * LEASE));
            }
            world.elapse(world.upTo(300 * MS));
            if (proxies && world.chance(0.3)) {
                world.oneOf(clients).isolate(LEASE + world.upTo(2 * LEASE));
            } else if (proxies && world.chance(0.4)) {
                world.oneOf(clients).cutOff(2 * LEASE + world.upTo(2 * LEASE));
            }
            runner = new Runner(world, server, tally);
            try {
                command();
            } catch (Runner.Killed | RetagException | TransientFault e) {
                world.note("the command ends with %s", e);
                tally.count(e instanceof Runner.Killed ? "commands killed" : "commands that gave up");
            }
        }
        checkCalm();
    }

    private Client join() {
        Client client = new Client(
                (proxies ? ProxyName.catalogueIdPrefix() : "client") + clients.size(),
                world,
                server,
                data,
                tally,
                sabotage,
                proxies ? sockets : null,
                primaries);
        world.note("%s joins", client.id);
        clients.add(client);
        return client;
    }

    private void command() {
        GatePort gate = sabotage.gate(runner);
        SlotSet switched = rest(gate);
        if (switched.isEmpty() && world.chance(0.3)) {
            if (world.chance(0.5)) {
                hideAClient();
            }
            atRest = false;
            server.raiseEpoch("plan", world.oneOf(Data.PLANS).toJson());
            switched = rest(gate);
            new RuleChange(gate, runner).await();
            tally.count("changes of rules");
        }
        Mapping plan = Mapping.fromJson(server.field("plan"));
        List<Key> moving =
                Data.KEYS.stream().filter(key -> plan.forward(key) != null).toList();
        boolean back = switched.hasSlotOf(plan.forward(world.oneOf(moving)));
        Map<Key, Key> idleByLive = new TreeMap<>();
        SlotSet wave = SlotSet.NONE;
        for (Key key : moving) {
            Key renamed = plan.forward(key);
            if (switched.hasSlotOf(renamed) == back && (wave.isEmpty() || world.chance(0.7))) {
                idleByLive.put(back ? renamed : key, back ? key : renamed);
                wave = wave.union(SlotSet.of(renamed.slot()));
            }
        }
        world.note("retag starts a %s of %s", back ? "rollback" : "cutover", idleByLive);
        Copies copies = sabotage.copies(new BlindCopies(world, data, runner, idleByLive));
        HoldOptions holding = new HoldOptions(false, null, 0, MAX_HOLD_MS);
        ProxyFence fence = new ProxyFence(
                sabotage.nodes(sockets.through(runner, world, tally, () -> mark(gate), mayKill)),
                runner,
                Primaries.LEASE_MS);
        new Handover(
                        new Handover.Clients(gate, new RollCall(gate, runner), fence),
                        copies,
                        Writers.NONE,
                        holding,
                        runner,
                        this::step)
                .run(wave, back ? switched.minus(wave) : switched.union(wave));
        rest(gate);
        if (proxies && world.chance(0.3)) {
            primaries.restartTheFirst();
        }
        tally.count(back ? "rollbacks" : "cutovers");
    }

    private SlotSet rest(GatePort gate) {
        SlotSet switched = gate.makeDurable();
        if (proxies) {
            primaries.write(runner, CatalogueEntry.Status.RESTING, server.durableFields(), Primaries.COUNT);
            atRest = true;
        }
        return switched;
    }

    private void mark(GatePort gate) {
        atRest = false;
        if (proxies && sabotage != Sabotage.RETAG_SWITCHES_WITHOUT_A_MARK) {
            gate.makeDurable();
            int marked = sabotage == Sabotage.RETAG_MARKS_ONE_PRIMARY ? 1 : Primaries.COUNT;
            primaries.write(runner, CatalogueEntry.Status.SWITCHING, server.durableFields(), marked);
        }
    }

    /** One that keeps the old rules for as long as a switch under the new ones takes. Its entry may be lost too. */
    private void hideAClient() {
        boolean forgotten = world.chance(0.5);
        server.stallReplica(forgotten ? LEASE : 0);
        Client client = join();
        runner.pass(world.upTo(200 * MS));
        client.cutOff(3 * LEASE);
        if (forgotten) {
            server.failOver(0);
        }
    }

    private void step(SwitchStep step) {
        world.note("retag: %s", step);
        if (world.chance(0.3)) {
            Fault fault = world.oneOf(faults);
            world.after(world.upTo(world.chance(0.7) ? 3 * MS : 60 * MS), () -> strike(fault));
        }
        if (world.chance(0.2)) {
            runner.pass(world.upTo(30 * MS));
        }
    }

    private long aWhile() {
        return world.upTo(world.oneOf(List.of(LEASE / 10, LEASE, 3 * LEASE)));
    }

    private void strike(Fault fault) {
        Client client = world.oneOf(clients);
        switch (fault) {
            case CLIENT_PAUSES -> {
                long pause = mayKill ? aWhile() : 0;
                client.pause(world.chance(0.8) ? pause : 0, pause + world.upTo(40 * MS) - 10 * MS);
            }
            case CLIENT_IS_CUT_OFF -> client.cutOff(aWhile());
            case A_PRIMARY_LOSES_ITS_CATALOGUE -> primaries.restartTheFirst();
            case CLIENT_JOINS -> {
                Client newcomer = join();
                world.after(5 * MS, () -> newcomer.cutOff(world.chance(0.5) ? aWhile() : 0));
            }
            case CLIENT_STOPS -> client.stop(world.chance(0.5));
            case RETAG_FREEZES -> runner.freeze(aWhile());
            case RETAG_IS_KILLED -> runner.kill();
            case CONNECTION_IS_RESET -> runner.resetConnection();
            case REPLICA_STALLS -> server.stallReplica(aWhile());
            case GATE_FAILS_OVER -> {
                server.stallReplica(LEASE);
                world.after(world.upTo(100 * MS), () -> server.failOver(world.upTo(50 * MS)));
            }
            case DATA_FAILS_OVER -> {
                world.note("the data's primaries fail over");
                data.failOver();
            }
            case FAILOVER_FORGETS_A_CLIENT -> {
                server.stallReplica(LEASE);
                Client newcomer = join();
                world.after(10 * MS, () -> {
                    server.failOver(0);
                    newcomer.cutOff(aWhile());
                });
            }
        }
    }

    /** With retag gone and the faults over, every client must work, and the live names must hold every write. */
    private void checkCalm() {
        world.elapse(4 * LEASE + MAX_HOLD_MS * MS);
        Mapping plan = Mapping.fromJson(server.field("plan"));
        SlotSet switched = SlotSet.parse(server.field("switched"));
        if (atRest) {
            server.goBack();
            tally.count("gates that went back");
            join();
            world.elapse(LEASE);
        }
        long calmSince = world.now();
        world.elapse(LEASE / 2);
        for (Client client : clients) {
            if (client.isRunning() && !client.hasStartedAnOperationSince(calmSince)) {
                throw new Violation(Violation.Kind.ENDLESS_HOLD, client.id + " is still held");
            }
        }
        for (Key key : Data.KEYS) {
            Key renamed = plan.forward(key);
            Key live = renamed != null && switched.hasSlotOf(renamed) ? renamed : key;
            if (!data.missing(key, live).isEmpty()) {
                throw new Violation(Violation.Kind.LOST_WRITE, live + " ends without some writes");
            }
        }
    }
}
