package dev.retag.proxy.exec;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.retag.client.names.Slots;
import dev.retag.client.protocol.Verdict;
import dev.retag.proxy.exec.transaction.TransactionCommands;
import dev.retag.proxy.io.Futures;
import dev.retag.proxy.jobs.Admission;
import dev.retag.proxy.jobs.Ticket;
import dev.retag.proxy.metrics.CrossSlotErrors;
import dev.retag.proxy.observe.Counter;
import dev.retag.proxy.observe.Counters;
import dev.retag.proxy.resp.Receiver;
import dev.retag.proxy.resp.Reply;
import dev.retag.proxy.route.CommandRoute;
import dev.retag.proxy.route.Location;
import dev.retag.proxy.route.Naming;
import dev.retag.proxy.route.Node;
import dev.retag.proxy.route.Placement;
import dev.retag.proxy.route.Statement;
import dev.retag.proxy.upstream.Backend;
import dev.retag.proxy.upstream.Clusters;
import dev.retag.proxy.upstream.NodeConnection;
import dev.retag.proxy.upstream.Redirect;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Takes a submission through the gate to its node. It is sent again only after a reply which says that it was not run,
 * and then it is routed and admitted afresh.
 */
public final class Attempt extends Call implements Receiver {
    /** From {@link Submission#spread}: the naming changed before anything was written. */
    public static final Reply ROUTE_AGAIN = Reply.refusal("TRYAGAIN", "the names have changed");

    private static final long BACK_OFF = MILLISECONDS.toNanos(5);
    private static final int QUICK_REDIRECTS = 3;

    final Submission submission;
    private final Lane lane;
    private @Nullable CommandRoute route;
    private @Nullable Ticket ticket;
    private @Nullable Verdict verdict;
    private @Nullable NodeConnection connection;
    private @Nullable Redirect redirect;
    private @Nullable ReplicaRead replicaRead;
    private @Nullable Receiver outlet;
    private @Nullable StreamedReply streamed;
    private boolean routeAgain;
    private int redirects;
    private long notBefore;
    private long heldSince;

    boolean ran;

    /** It was turned away, and a later command on one of its keys has run. */
    boolean overtaken;

    public Attempt(Executor client, Submission submission, Lane lane) {
        super(client);
        this.submission = submission;
        this.lane = lane;
    }

    /** Goes where an ASK has sent another command for the same keys. */
    public Attempt following(@Nullable Redirect known) {
        redirect = known;
        return this;
    }

    /** Lets a replica serve it, if it is a read that suits one. */
    Attempt orOnReplica(Statement statement) {
        replicaRead = ReplicaRead.of(client, statement, lane);
        return this;
    }

    /** For one that runs alone: a large reply goes here piece by piece, and its own is then empty. */
    Attempt streamingTo(Receiver pieces) {
        outlet = pieces;
        return this;
    }

    boolean isOnReplica() {
        return replicaRead != null && replicaRead.isOnReplica();
    }

    /** Empty until it has been routed. */
    public List<Location> keys() {
        return route == null ? List.of() : route.keys().all();
    }

    /** Whether it keeps the replies of some nodes while it waits for others. */
    boolean isSpread() {
        return route != null && !(route instanceof CommandRoute.Single);
    }

    boolean mustYield() {
        return ticket != null && verdict == null && ticket.mustYield();
    }

    @Override
    boolean isExclusive() {
        return submission.isExclusive();
    }

    @Override
    void start() {
        if (overtaken) {
            finish(
                    submission instanceof SingleCommand command && command.lostItsScript()
                            ? Executor.NO_SCRIPT
                            : Reply.refusal(
                                    "TRYAGAIN",
                                    "the command was not run, because the cluster turned it away and then ran a later one on the same key"));
            return;
        }
        if (notBefore != 0 && client.loop().nanoTime() - notBefore < 0) {
            waitOrFail("the cluster keeps turning it away");
            return;
        }
        CommandRoute current = route();
        if (current instanceof CommandRoute.Single single) {
            startSingle(single);
        } else if (current instanceof CommandRoute.Refuse refuse) {
            finish(refuse.error());
        } else if (isAlone() || client.pipeline().takeTurn(this, current.keys(), null)) {
            running();
            Futures.answer(() -> submission.spread(current, this), this::onSpread);
        }
    }

    private CommandRoute route() {
        Naming naming = client.naming();
        CommandRoute known = route;
        boolean renamed = known != null && !known.keys().naming().equals(naming);
        if (known == null || renamed || routeAgain) {
            redirect = renamed ? null : redirect;
            routeAgain = false;
            known = submission.route(naming);
            route = known;
        }
        return known;
    }

    private void onSpread(Reply answer) {
        if (answer.equals(ROUTE_AGAIN)) {
            again();
        } else {
            ran = true;
            if (pieces == null) {
                finish(answer);
            } else {
                finishStream();
            }
        }
    }

    private void startSingle(CommandRoute.Single single) {
        NodeConnection primary = connect(single);
        if (primary == null || !isUsable(primary)) {
            return;
        }
        NodeConnection to = replicaRead == null
                ? primary
                : replicaRead.choose(primary, single.keys().naming(), redirect != null);
        if (!(isAlone() || client.pipeline().takeTurn(this, single.keys(), to))) {
            return;
        }
        long now = client.loop().nanoTime();
        // It is the connections to primaries that a fence closes, so those vouch for the naming.
        if (enter(single, primary, now)) {
            noteSending(single.keys(), to, now);
            connection = to;
            running();
            submission.send(to, single.keys(), redirect != null && redirect.asking(), this);
        }
    }

    private @Nullable NodeConnection connect(CommandRoute.Single single) {
        Backend backend = client.services().backend();
        Naming naming = single.keys().naming();
        int place = single.keys().place() == Placement.ANYWHERE && single.buildsNames()
                ? naming.firstOldSlot()
                : single.keys().place();
        boolean onTarget = place >= Slots.COUNT;
        if (onTarget && !backend.clusters().hasTarget()) {
            finish(Reply.refusal("the keys are on another cluster now. Start the proxy with --target-url"));
            return null;
        }
        Node node = redirect != null
                ? redirect.node()
                : place < 0 ? backend.defaultNode(naming) : backend.topology().owner(place);
        if (node == null) {
            backend.clusters().suspect(onTarget);
            waitOrFail("no node serves slot " + place % Slots.COUNT);
            return null;
        }
        return client.connections().to(node, lane);
    }

    private boolean isUsable(NodeConnection to) {
        if (to.isReady() && to.hasRoom()) {
            return true;
        }
        if (to.wasRefused()) {
            finish(client.onRefusedLogin(to));
        } else if (to.isClosed()) {
            redirect = null;
            waitOrFail("cannot reach " + to.node());
        } else {
            waitOrFail(to.node() + " does not answer");
        }
        return false;
    }

    private boolean enter(CommandRoute.Single single, NodeConnection to, long now) {
        ticket = null;
        verdict = null;
        if ((single.keys().size() == 0 && !single.buildsNames()) || !client.isMapped()) {
            return true;
        }
        Admission admission = client.services().admission();
        ticket = admission.tryEnter(single.keys(), single.buildsNames(), to.namedAt(), now);
        if (ticket != null) {
            return true;
        }
        String fault = admission.fault();
        if (fault != null) {
            finish(Reply.refusal(fault));
        } else {
            heldSince = heldSince == 0 && (admission.isHolding() || !admission.isInGoodStanding()) ? now : heldSince;
            waitOrFail(admission.whyWaiting());
        }
        return false;
    }

    private void noteSending(Placement keys, NodeConnection to, long now) {
        Counters counters = client.services().counters();
        counters.metrics().onSent(to.node(), keys);
        if (keys.isRenamed()) {
            counters.add(Counter.RENAMED, 1);
        }
        if (heldSince != 0) {
            counters.add(Counter.HELD, 1);
            counters.add(Counter.HELD_MICROSECONDS, (now - heldSince) / 1000);
            heldSince = 0;
        }
        if (submission.writes() && (keys.place() != Placement.ANYWHERE || ticket != null)) {
            client.connections().noteWrite(to);
        }
        if (!isAlone()) {
            client.pipeline().measureOrder(keys, submission.writes(), to, now);
        }
    }

    private void waitOrFail(String why) {
        if (client.hasStalled()) {
            finish(Reply.refusal("CLUSTERDOWN", "the command was not run, because " + why));
        } else {
            park();
        }
    }

    @Override
    public void accept(byte[] bytes, int from, int to) {
        long retry = bytes[from] == '-' && !isOnReplica() && wasTurnedAway(Reply.copyOf(bytes, from, to))
                ? 0
                : submission.retryAfter(bytes, from, to);
        if ((replicaRead != null && replicaRead.fallsBack(bytes[from] == '-')) || retry != Submission.NO_RETRY) {
            endTicket();
            notBefore = retry > 0 ? client.loop().nanoTime() + MILLISECONDS.toNanos(retry) : notBefore;
            routeAgain = true;
            again();
        } else if (submission.isVerbatim(bytes, from, to) && endTicket() == Verdict.SAFE) {
            onRan();
            finish(bytes, from, to);
        } else {
            complete(Reply.copyOf(bytes, from, to));
        }
    }

    @Override
    public void fail(Reply error) {
        if (streamed != null) {
            streamed.breakOff();
        } else if (replicaRead != null && replicaRead.fallsBack(true)) {
            endTicket();
            again();
        } else {
            complete(error);
        }
    }

    private void complete(Reply answer) {
        onRan();
        Futures.answer(() -> submission.complete(answer), mapped -> judge(endTicket(), mapped));
    }

    private void onRan() {
        ran = true;
        client.onProgress();
    }

    private Verdict endTicket() {
        Verdict known = verdict;
        if (known == null) {
            known = ticket == null ? Verdict.SAFE : ticket.end(client.loop().nanoTime());
            verdict = known;
        }
        return known;
    }

    /** If so, notes where and when to try next. */
    private boolean wasTurnedAway(Reply error) {
        Reply cause = submission.cause(error);
        Clusters clusters = client.services().backend().clusters();
        Node sender = requireNonNull(connection).node();
        if (!Redirect.isTurnedAway(cause)) {
            clusters.refusals().onError(sender, cause, client.loop().nanoTime());
            return false;
        }
        redirect = Redirect.read(cause, sender, clusters);
        if (redirect == null) {
            clusters.suspect(sender.onTarget());
        }
        notBefore = redirect != null && ++redirects <= QUICK_REDIRECTS
                ? 0
                : client.loop().nanoTime() + BACK_OFF;
        client.services().counters().add(Counter.REDIRECTS, 1);
        return true;
    }

    /** The proxy may have been dropped from the gate while the command ran. Only a later check-in can tell. */
    private void judge(Verdict atEnd, Reply answer) {
        Verdict now = atEnd == Verdict.PENDING ? requireNonNull(ticket).judge() : atEnd;
        if (now == Verdict.SAFE) {
            finish(answer);
        } else if (now == Verdict.PENDING && !client.hasStalled()) {
            client.loop().park(() -> judge(atEnd, answer));
        } else {
            client.services().counters().add(Counter.IN_DOUBT, 1);
            finish(
                    Reply.refusal(
                            "the proxy lost its lease at the gate while the command ran, so it may or may not have taken effect"));
        }
    }

    @Override
    public @Nullable Pieces stream(byte[] head, int from, int to) {
        Reply mapped = (isAlone() && outlet == null) || head[from] == '-'
                ? null
                : submission.head(Reply.copyOf(head, from, to));
        if (mapped == null || (replicaRead != null && replicaRead.isLate()) || endTicket() != Verdict.SAFE) {
            return null;
        }
        onRan();
        StreamedReply begun = new StreamedReply(this, outlet);
        streamed = begun;
        mapped.sendTo(begun::more);
        return begun;
    }

    @Override
    void inspect(Reply answer) {
        if (route != null && route.keys().naming().anySwitched()) {
            CrossSlotErrors.inspect(
                    client.services().counters().metrics(),
                    submission.statements(),
                    submission instanceof TransactionCommands,
                    route.keys(),
                    answer,
                    client::describe);
        }
    }

    @Override
    public Backlog backlog() {
        return client;
    }
}
