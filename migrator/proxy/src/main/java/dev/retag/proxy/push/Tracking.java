package dev.retag.proxy.push;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.retag.proxy.exec.Executor;
import dev.retag.proxy.exec.Lane;
import dev.retag.proxy.io.Futures;
import dev.retag.proxy.resp.Reply;
import dev.retag.proxy.resp.Request;
import dev.retag.proxy.route.Naming;
import dev.retag.proxy.route.Node;
import dev.retag.proxy.route.Statement;
import dev.retag.proxy.route.Treatment;
import dev.retag.proxy.upstream.Backend;
import dev.retag.proxy.upstream.Login;
import dev.retag.proxy.upstream.NodeConnection;
import dev.retag.proxy.upstream.Purpose;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Client-side caching. The client gets connections of its own, each with tracking on, and their invalidations are mapped
 * back. Its whole cache is flushed at each switch, and when one of those connections is lost.
 */
public final class Tracking {
    private static final String CHANNEL = "__redis__:invalidate";
    private static final long PATIENCE_MS = 1000;

    private final Executor client;
    private final Inbox own;
    private final Function<Long, @Nullable Inbox> clients;
    private final Runnable watcher = this::onCheckIn;
    private TrackingOptions options;
    private List<String> storedPrefixes;
    private Naming naming;
    private @Nullable Boolean caching;
    private boolean usesNewNames;
    private boolean redirectBroken;
    private int ownFlushes;
    private boolean started;
    private boolean closed;

    /** @param clients finds any client of the proxy by its id */
    public Tracking(Executor client, Inbox own, TrackingOptions options, Function<Long, @Nullable Inbox> clients) {
        this.client = client;
        this.own = own;
        this.options = options;
        this.clients = clients;
        this.naming = client.naming();
        this.storedPrefixes = options.storedPrefixes(naming);
    }

    public TrackingOptions options() {
        return options;
    }

    /** A broadcast must be heard from every primary. Otherwise one is enough to learn whether the user may track. */
    public CompletableFuture<Reply> open() {
        client.services().watchers().add(watcher);
        started = false;
        client.connections().track(this::connect);
        CompletableFuture<Reply> opened = options.has("bcast")
                ? Futures.allOk(client.primaries().stream()
                        .map(node -> client.connections().to(node, Lane.PRIVATE).opened())
                        .toList())
                : client.askAny(
                        node -> client.connections().to(node, Lane.PRIVATE).opened());
        started = true;
        return opened.thenApply(reply -> reply.isError() ? reply : Reply.OK);
    }

    /** For a second CLIENT TRACKING ON. The nodes keep what they track, unless they must broadcast other prefixes. */
    public CompletableFuture<Reply> change(TrackingOptions next) {
        boolean same = next.has("noloop") == options.has("noloop")
                && next.storedPrefixes(naming).equals(storedPrefixes);
        options = next;
        redirectBroken = false;
        storedPrefixes = next.storedPrefixes(naming);
        return same ? completedFuture(Reply.OK) : open();
    }

    /** Completes once its connections speak the client's new protocol. One that cannot is closed. */
    public CompletableFuture<Reply> onLogin(Login before) {
        if (!before.withProtocol(client.protocol()).equals(client.connections().login())) {
            client.differs("CLIENT TRACKING", "a change of the user or the database flushes the client's whole cache");
            return completedFuture(Reply.OK);
        }
        return Futures.allOk(
                client.connections().allOwn().stream().map(this::changeProtocol).toList());
    }

    /** In an order that leaves invalidations a way to come at every moment. */
    private CompletableFuture<Reply> changeProtocol(NodeConnection connection) {
        Request hello = Request.of("HELLO", Integer.toString(client.protocol()));
        CompletableFuture<Reply> changed = !connection.isReady()
                ? completedFuture(Reply.refusal("it is not open"))
                : client.protocol() == 3
                        ? Futures.unlessError(connection.askNow(hello), ok -> setUp(connection))
                        : Futures.unlessError(setUp(connection), ok -> connection.askNow(hello));
        return changed.applyToEither(
                client.loop().pause(PATIENCE_MS).thenApply(over -> Reply.refusal("it is slow")), reply -> {
                    if (reply.isError()) {
                        connection.retire();
                    }
                    return reply;
                });
    }

    private NodeConnection connect(Node node) {
        // The first connections are open before the client hears OK, so it can have missed nothing on them.
        boolean late = options.has("bcast") && started;
        Backend backend = client.services().backend();
        NodeConnection connection = backend.connect(
                node,
                client.connections().pool().dialling(),
                new Purpose(Purpose.Kind.PRIVATE, push -> onPush(node, push), this::setUp, null));
        Futures.then(connection.opened(), opened -> {
            if (!opened.isError()) {
                // What changed before it was open was not heard of, and nothing is heard after it closes.
                if (late) {
                    flush();
                }
                Futures.then(connection.closed(), lost -> flush());
            }
        });
        return connection;
    }

    /** A RESP2 connection cannot carry invalidations, so a second one to the same node gets them. */
    private CompletableFuture<Reply> setUp(NodeConnection connection) {
        if (client.protocol() == 3) {
            return connection.askNow(command());
        }
        Node node = connection.node();
        NodeConnection listener = client.services()
                .backend()
                .connect(
                        node,
                        client.connections().pool().dialling().withProtocol(3),
                        Purpose.of(Purpose.Kind.PRIVATE, push -> onPush(node, push)));
        Futures.then(connection.closed(), lost -> listener.retire());
        Futures.then(listener.closed(), lost -> connection.retire());
        return Futures.unlessError(
                listener.opened(), ok -> connection.askNow(command("REDIRECT", Long.toString(listener.id()))));
    }

    private Request command(String... more) {
        List<String> words = new ArrayList<>(List.of("CLIENT", "TRACKING", "ON"));
        words.addAll(List.of(more));
        Stream.of("noloop", "bcast").filter(options::has).forEach(words::add);
        storedPrefixes.forEach(prefix -> words.addAll(List.of("PREFIX", prefix)));
        return Request.of(words);
    }

    /** CLIENT CACHING. */
    public Reply cacheNext(Request request) {
        boolean yes = request.is(2, "yes");
        if (!yes && !request.is(2, "no")) {
            return Reply.error("ERR syntax error");
        }
        if (!options.has(yes ? "optin" : "optout")) {
            return Reply.error("ERR CLIENT CACHING " + (yes ? "YES" : "NO")
                    + " is only valid when tracking is enabled in " + (yes ? "OPTIN" : "OPTOUT") + " mode.");
        }
        caching = yes;
        return Reply.OK;
    }

    /** Before each command but CLIENT. A client that reads a key by its new name caches it under that name. */
    public void beforeCommand(Statement statement, boolean inTransaction) {
        client.connections().trackReads(caching != null ? caching : !options.has("optin"));
        if (!statement.request().is(0, "multi") && !(inTransaction && statement.treatment() != Treatment.TRANSACTION)) {
            caching = null;
        }
        Naming now = client.naming();
        for (int i = 0; i < statement.keys().length && !usesNewNames; i++) {
            usesNewNames = !now.original(statement.keys()[i]).equals(statement.keys()[i]);
        }
    }

    /** The flags of CLIENT TRACKINGINFO. */
    public List<String> flags() {
        List<String> flags = new ArrayList<>(List.of("on"));
        Stream.of("bcast", "optin", "optout").filter(options::has).forEach(flags::add);
        if (caching != null) {
            flags.add(caching ? "caching-yes" : "caching-no");
        }
        Stream.of("noloop").filter(options::has).forEach(flags::add);
        if (redirectBroken) {
            flags.add("broken_redirect");
        }
        return flags;
    }

    private boolean onPush(Node node, Reply push) {
        List<Reply> items = push.items();
        if (!items.get(0).text().equals("invalidate")) {
            return true;
        }
        if (items.get(1).isNil()) {
            flush();
            return true;
        }
        if (ownFlushes > 0 && options.redirect() == 0) {
            return true;
        }
        Set<String> keys = new LinkedHashSet<>();
        for (Reply item : items.get(1).items()) {
            String visible = client.naming().visible(item.text(), node.onTarget());
            if (visible != null && isAskedFor(visible)) {
                keys.add(visible);
            }
            if (visible != null && isAskedFor(item.text()) && (usesNewNames || !isAskedFor(visible))) {
                keys.add(item.text());
            }
        }
        // A node sends one message for each prefix.
        for (String prefix : options.prefixes().isEmpty() ? List.of("") : options.prefixes()) {
            List<String> matching =
                    keys.stream().filter(key -> key.startsWith(prefix)).toList();
            if (!matching.isEmpty()) {
                send(protocol -> Reply.strings(matching));
            }
        }
        return true;
    }

    private boolean isAskedFor(String key) {
        return options.prefixes().isEmpty() || options.prefixes().stream().anyMatch(key::startsWith);
    }

    private void onCheckIn() {
        Naming now = client.naming();
        boolean switched = now.stamp() != naming.stamp()
                || now.jobs().size() != naming.jobs().size();
        naming = now;
        if (switched
                && !options.storedPrefixes(now).equals(storedPrefixes)
                && client.pipeline().isIdle()) {
            storedPrefixes = options.storedPrefixes(now);
            client.connections().track(this::connect);
        } else if (switched && !options.storedPrefixes(now).equals(storedPrefixes)) {
            own.close();
        } else if (switched) {
            flush();
        }
        if (options.has("bcast") && !closed) {
            client.primaries().forEach(node -> client.connections().to(node, Lane.PRIVATE));
        }
    }

    /** The client has begun a FLUSHDB. It hears of that once, at the end, and not of each key. */
    public void expectFlush() {
        ownFlushes++;
    }

    /** @param byThisClient whether {@link #expectFlush} announced it */
    public void onFlushed(boolean byThisClient) {
        ownFlushes = Math.max(0, ownFlushes - (byThisClient ? 1 : 0));
        flush();
    }

    private void flush() {
        send(Reply::nil);
    }

    /** {@code keys} gives the list, or the null that means all, in the receiver's protocol. */
    private void send(IntFunction<Reply> keys) {
        Inbox receiver = options.redirect() == 0 ? own : clients.apply(options.redirect());
        if (closed) {
            return;
        }
        if (receiver == null) {
            redirectBroken = true;
            if (own.protocol() == 3) {
                own.push(Reply.push(3, Reply.bulk("tracking-redir-broken"), Reply.integer(options.redirect())));
            }
            return;
        }
        Runnable delivery = () -> {
            if (receiver.protocol() == 3) {
                receiver.push(Reply.push(3, Reply.bulk("invalidate"), keys.apply(3)));
            } else if (receiver.isSubscribedTo(CHANNEL)) {
                receiver.push(Reply.array(Reply.bulk("message"), Reply.bulk(CHANNEL), keys.apply(2)));
            }
        };
        if (receiver.loop().equals(own.loop())) {
            delivery.run();
        } else {
            receiver.loop().execute(delivery);
        }
    }

    public void close() {
        closed = true;
        client.services().watchers().remove(watcher);
        client.connections().track(null);
    }
}
