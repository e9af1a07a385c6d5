package dev.retag.proxy;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.retag.client.protocol.ProxyName;
import dev.retag.proxy.commands.Dispatcher;
import dev.retag.proxy.exec.Services;
import dev.retag.proxy.exec.split.SplitPreview;
import dev.retag.proxy.io.Futures;
import dev.retag.proxy.io.Loop;
import dev.retag.proxy.jobs.Jobs;
import dev.retag.proxy.jobs.ProxyException;
import dev.retag.proxy.journal.JournalKeeper;
import dev.retag.proxy.journal.JournalWriter;
import dev.retag.proxy.metrics.FailureReporter;
import dev.retag.proxy.metrics.Totals;
import dev.retag.proxy.net.Acceptor;
import dev.retag.proxy.net.NettyLoop;
import dev.retag.proxy.observe.Counter;
import dev.retag.proxy.observe.Counters;
import dev.retag.proxy.observe.FindingWriter;
import dev.retag.proxy.observe.Observer;
import dev.retag.proxy.observe.ProfileWriter;
import dev.retag.proxy.observe.TrafficRecorder;
import dev.retag.proxy.resp.Reply;
import dev.retag.proxy.resp.Request;
import dev.retag.proxy.route.Node;
import dev.retag.proxy.script.ScriptCache;
import dev.retag.proxy.session.Session;
import dev.retag.proxy.session.Worker;
import dev.retag.proxy.upstream.Backend;
import dev.retag.proxy.upstream.Clusters;
import dev.retag.proxy.upstream.Credentials;
import dev.retag.proxy.upstream.SharedPools;
import dev.retag.redis.CommandTable;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A running proxy: its loops, and how they are put together. It keeps nothing that another proxy needs. */
public final class Proxy implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Proxy.class);

    private final ProxyOptions options;
    private final String id;
    private final Clusters clusters;
    private final NettyLoop controlLoop;
    private final Backend control;
    private final List<NettyLoop> loops;
    private final Jobs jobs;
    private final Map<Long, Session> sessions = new ConcurrentHashMap<>();
    private final AtomicBoolean closed = new AtomicBoolean();
    private volatile List<Worker> workers = List.of();
    private final JournalWriter journal = new JournalWriter();
    private volatile @Nullable JournalKeeper keeper;
    private volatile @Nullable Acceptor acceptor;
    private volatile @Nullable ProfileWriter profiles;

    private Proxy(ProxyOptions options) {
        this.options = options;
        this.id = ProxyName.newId(requireNonNullElse(System.getenv("HOSTNAME"), "local"));
        this.clusters = new Clusters(options.home(), options.target());
        this.controlLoop = new NettyLoop("retag-proxy-control", clusters);
        this.control = backend(controlLoop);
        this.loops = Stream.generate(() -> new NettyLoop("retag-proxy", clusters))
                .limit(options.threads())
                .toList();
        this.jobs = new Jobs(control, id);
    }

    /** Reads the catalogue and then listens, so that a port which accepts is a proxy that serves. */
    public static Proxy start(ProxyOptions options) {
        Proxy proxy = new Proxy(options);
        try {
            proxy.open();
            return proxy;
        } catch (RuntimeException e) {
            proxy.close();
            throw e;
        }
    }

    private Backend backend(Loop loop) {
        return new Backend(
                loop, clusters, ProxyName.ofConnections(id), options.limits().frameBytes());
    }

    private void open() {
        discoverHome();
        boolean targetIsUp = clusters.hasTarget() && discoverTarget();
        CommandTable commands = new CommandTable(require(askAsProxy(false, "COMMAND"), "read the server's commands"));
        boolean canUnblock = canUnblock(false) && (!clusters.hasTarget() || (targetIsUp && canUnblock(true)));
        ScriptCache scripts = new ScriptCache(commands, options.limits().scriptBytes());
        FindingWriter findings = new FindingWriter(id, control);
        // One that has a plan is there for that job, whose draft is made already.
        TrafficRecorder traffic = options.job() == null ? new TrafficRecorder() : null;
        Map<String, Credentials> passwords = new ConcurrentHashMap<>();
        workers = loops.stream()
                .map(loop -> {
                    Backend backend = backend(loop);
                    Counters counters = new Counters();
                    Services services = new Services(
                            backend,
                            new SharedPools(backend, passwords),
                            jobs,
                            commands,
                            scripts,
                            journal,
                            new SplitPreview(),
                            new Observer(findings, backend, counters, traffic),
                            counters,
                            new LinkedHashSet<>(),
                            options.limits(),
                            options.ordered(),
                            canUnblock);
                    return new Worker(
                            services, sessions, new Dispatcher(services, sessions, options.announce()), loops.size());
                })
                .toList();
        jobs.start(options.job(), options.limits().maxWait(), this::wakeWorkers);
        if (options.readFromReplicas()) {
            clusters.replicas().watch(control, jobs::naming);
        }
        keeper = new JournalKeeper(journal, control, jobs);
        acceptor = listen();
        profiles = traffic == null ? null : ProfileWriter.start(traffic, id, control);
        FailureReporter.start(control, metrics());
    }

    private void wakeWorkers() {
        workers.forEach(worker -> worker.services().loop().execute(worker::onCheckIn));
    }

    private void discoverHome() {
        require(
                controlLoop.await(() -> clusters.discover(false, control)),
                "read the slots of " + clusters.endpoint(false).seeds().get(0));
    }

    /** A target that is down troubles only the keys that live there, and is tried again. One that refuses the proxy is a mistake. */
    private boolean discoverTarget() {
        String what = "read the slots of " + clusters.endpoint(true).seeds().get(0);
        Reply slots = controlLoop.await(() -> clusters.discover(true, control));
        if (slots.isRefusal()) {
            LOG.warn("Cannot {} yet: {}", what, slots.text());
            return false;
        }
        require(slots, what);
        return true;
    }

    private Reply askAsProxy(boolean onTarget, String... words) {
        Reply reply = Reply.NOTHING;
        for (Node node : clusters.topology().cluster(onTarget).nodes()) {
            reply = controlLoop.await(() -> control.askAsProxy(node, Request.of(words)));
            if (!reply.isRefusal()) {
                break;
            }
        }
        return reply;
    }

    private static Reply require(Reply reply, String what) {
        if (reply.isError()) {
            throw reply.isRefusal()
                    ? new ProxyException(
                            ProxyException.Kind.UNREACHABLE,
                            "Cannot " + what + ": " + reply.text() + ". Check the URL and the cluster.")
                    : new ProxyException(
                            ProxyException.Kind.REFUSED,
                            "Cannot " + what + ": " + reply.text()
                                    + " Check the proxy's login, and its rights in docs/access.md.");
        }
        return reply;
    }

    private boolean canUnblock(boolean onTarget) {
        Reply reply = askAsProxy(onTarget, "CLIENT", "UNBLOCK", Long.toString(Long.MAX_VALUE));
        if (reply.isError()) {
            LOG.warn(
                    "CLIENT UNBLOCK is refused ({}), so blocking commands wait in short slices and a hold takes up to 150 ms longer",
                    reply.text());
        }
        return !reply.isError();
    }

    private Acceptor listen() {
        boolean takeover = options.takeover() && becomesReady();
        try {
            return new Acceptor(
                    options.listen(),
                    takeover,
                    options.tls(),
                    controlLoop,
                    loops,
                    (loop, transport, peer) -> workers.get(loop).open(transport, peer));
        } catch (UncheckedIOException e) {
            String address =
                    options.listen().getHostString() + ":" + options.listen().getPort();
            throw takeover == options.takeover()
                    ? new ProxyException(
                            ProxyException.Kind.REFUSED,
                            "Cannot listen on " + address + ": "
                                    + requireNonNull(e.getCause()).getMessage())
                    : new ProxyException(
                            ProxyException.Kind.UNREACHABLE,
                            "Did not take over " + address + ", because " + jobs.whyWaiting()
                                    + ". The earlier proxy goes on. Check the cluster, and try again.");
        }
    }

    /** A proxy that cannot serve must not replace one that may. */
    private boolean becomesReady() {
        long began = System.nanoTime();
        while (!isReady()
                && System.nanoTime() - began < options.limits().maxWait().toNanos()) {
            LockSupport.parkNanos(MILLISECONDS.toNanos(10));
        }
        return isReady();
    }

    /** The name under which the gate lists this proxy. */
    public String id() {
        return id;
    }

    public InetSocketAddress address() {
        return requireNonNull(acceptor).address();
    }

    /** Whether it takes connections and serves moving keys. A hold does not make it unready. */
    public boolean isReady() {
        return !closed.get() && jobs.isInGoodStanding();
    }

    /** Runs the action, on another thread, once a successor has taken over the port. This proxy should then be closed. */
    public void whenReplaced(Runnable action) {
        Futures.then(requireNonNull(acceptor).replaced(), done -> action.run());
    }

    public Totals metrics() {
        return new Totals(workers.stream()
                .map(worker -> worker.services().counters().metrics())
                .toList());
    }

    public JournalWriter journal() {
        return journal;
    }

    public int clients() {
        return sessions.size();
    }

    public int upstreams() {
        return workers.stream()
                .mapToInt(worker -> worker.services().backend().connectionCount())
                .sum();
    }

    public long epoch() {
        return jobs.naming().stamp();
    }

    public long strayWrites() {
        return jobs.strayWrites();
    }

    public long count(Counter counter) {
        return workers.stream()
                .mapToLong(worker -> worker.services().counters().get(counter))
                .sum();
    }

    /** Stops listening, disconnects each client between two commands, and leaves the gate. */
    @Override
    public void close() {
        if (closed.getAndSet(true)) {
            return;
        }
        Acceptor listening = acceptor;
        if (listening != null) {
            listening.close();
            new Drain(workers, sessions.values()).run(listening.replaced().isDone());
        }
        ProfileWriter writer = profiles;
        if (writer != null) {
            var unused = controlLoop.await(
                    () -> writer.end(System.currentTimeMillis()).completeOnTimeout(Reply.NOTHING, 1, TimeUnit.SECONDS));
        }
        JournalKeeper keeping = keeper;
        if (keeping != null) {
            keeping.close();
        }
        jobs.leave(Drain.PATIENCE);
        NettyLoop.stop(Stream.concat(loops.stream(), Stream.of(controlLoop)).toList());
    }
}
