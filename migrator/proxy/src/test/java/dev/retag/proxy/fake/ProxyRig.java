package dev.retag.proxy.fake;

import dev.retag.client.protocol.Sighting;
import dev.retag.proxy.commands.Dispatcher;
import dev.retag.proxy.exec.ProxyLimits;
import dev.retag.proxy.exec.Services;
import dev.retag.proxy.exec.split.SplitPreview;
import dev.retag.proxy.io.Futures;
import dev.retag.proxy.io.Peer;
import dev.retag.proxy.journal.JournalWriter;
import dev.retag.proxy.observe.Counters;
import dev.retag.proxy.observe.Observer;
import dev.retag.proxy.script.ScriptCache;
import dev.retag.proxy.session.Session;
import dev.retag.proxy.session.Worker;
import dev.retag.proxy.upstream.Backend;
import dev.retag.proxy.upstream.Clusters;
import dev.retag.proxy.upstream.Credentials;
import dev.retag.proxy.upstream.Endpoint;
import dev.retag.proxy.upstream.SharedPools;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;

/** One loop of the real proxy between fake clients and a fake cluster, before the switch of {@link Orders}. */
public final class ProxyRig {
    public static final int FRAME_BYTES = 1 << 20;
    public static final int BUFFER_BYTES = 16 << 20;
    public static final int MAX_CLIENTS = 100;

    public final FakeCluster cluster = new FakeCluster();
    public final ManualLoop loop = cluster.loop;
    public final FakeGate gate = new FakeGate(this::onCheckIn);
    public final List<Sighting> findings = new ArrayList<>();
    public final Map<Long, Session> sessions = new HashMap<>();
    public final Services services;

    private final Worker worker;

    public ProxyRig() {
        Clusters clusters =
                new Clusters(new Endpoint(List.of("node:7000"), 0, () -> Credentials.NONE, null, null), null);
        Backend backend = new Backend(loop, clusters, "retag-proxy:test", FRAME_BYTES);
        Futures.then(clusters.discover(false, backend), slots -> {});
        loop.settle();
        Counters counters = new Counters();
        services = new Services(
                backend,
                new SharedPools(backend, new HashMap<>()),
                gate,
                FakeCommands.TABLE,
                new ScriptCache(FakeCommands.TABLE, 1 << 20),
                new JournalWriter(),
                new SplitPreview(),
                new Observer((job, sighting) -> findings.add(sighting), backend, counters, null),
                counters,
                new LinkedHashSet<>(),
                new ProxyLimits(FRAME_BYTES, BUFFER_BYTES, 1 << 20, MAX_CLIENTS, Duration.ofSeconds(30)),
                true,
                true);
        worker = new Worker(services, sessions, new Dispatcher(services, sessions, null), 1);
    }

    private void onCheckIn() {
        worker.onCheckIn();
        loop.settle();
    }

    public FakeClient connect() {
        FakeClient client = new FakeClient(loop);
        InetAddress loopback = InetAddress.getLoopbackAddress();
        Session session = worker.open(
                client,
                new Peer(
                        new InetSocketAddress(loopback, 40_000 + sessions.size()),
                        new InetSocketAddress(loopback, 6380),
                        false));
        client.listen(session);
        session.onConnected();
        return client;
    }

    /** The code and the command of each finding. */
    public List<String> findingCases() {
        return findings.stream().map(each -> each.code() + " " + each.command()).toList();
    }
}
