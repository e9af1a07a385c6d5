package dev.retag.proxy.session;

import dev.retag.proxy.exec.Services;
import dev.retag.proxy.io.Peer;
import dev.retag.proxy.io.Transport;
import dev.retag.proxy.push.SubscriberCounts;
import java.util.Comparator;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The clients of one loop, and their budget of memory. */
public final class Worker {
    private final Services services;
    private final Map<Long, Session> everyone;
    private final Dispatch dispatch;
    private final SubscriberCounts subscriberCounts;
    private final long maxBuffered;
    private final Set<Session> sessions = new HashSet<>();
    private long buffered;

    /** @param everyone the clients of all loops, by id */
    public Worker(Services services, Map<Long, Session> everyone, Dispatch dispatch, int workers) {
        this.services = services;
        this.everyone = everyone;
        this.dispatch = dispatch;
        this.subscriberCounts = new SubscriberCounts(services);
        this.maxBuffered = Math.max(
                services.limits().bufferBytes() / workers,
                2L * services.limits().frameBytes());
        services.loop().every(1000, this::onCheckIn);
    }

    public Services services() {
        return services;
    }

    Dispatch dispatch() {
        return dispatch;
    }

    SubscriberCounts subscriberCounts() {
        return subscriberCounts;
    }

    public Session open(Transport transport, Peer peer) {
        Session session = new Session(this, transport, peer);
        sessions.add(session);
        everyone.put(session.identity().id, session);
        return session;
    }

    boolean hasTooManyClients() {
        return everyone.size() > services.limits().clients();
    }

    void remove(Session session, long accounted) {
        sessions.remove(session);
        everyone.remove(session.identity().id);
        buffered -= accounted;
    }

    /** After each check-in. */
    public void onCheckIn() {
        List.copyOf(services.watchers()).forEach(Runnable::run);
        services.loop().wake();
    }

    public void closeAfterNextReplies() {
        sessions.forEach(Session::closeAfterNextReply);
    }

    /** Disconnects the clients that are between commands, or all of them. */
    public void drain(boolean all) {
        List.copyOf(sessions).stream()
                .filter(session -> all || session.isIdle())
                .forEach(Session::close);
    }

    /** Notes a change in what the clients hold. Past the budget, those that hold the most are disconnected. */
    void account(long change) {
        buffered += change;
        if (change <= 0 || buffered <= maxBuffered) {
            return;
        }
        buffered = sessions.stream().mapToLong(Session::recount).sum();
        Iterator<Session> largestFirst = sessions.stream()
                .sorted(Comparator.comparingLong(session -> -session.recount()))
                .toList()
                .iterator();
        while (buffered > maxBuffered && largestFirst.hasNext()) {
            Session largest = largestFirst.next();
            buffered -= largest.recount();
            largest.disconnect("the proxy's buffers are full, and this client holds the most");
            buffered += largest.recount();
        }
    }
}
