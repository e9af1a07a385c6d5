package dev.retag.proxy.push;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.retag.proxy.exec.Executor;
import dev.retag.proxy.io.Futures;
import dev.retag.proxy.resp.Reply;
import dev.retag.proxy.resp.Request;
import dev.retag.proxy.route.Naming;
import dev.retag.proxy.route.Node;
import dev.retag.proxy.route.Renamer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A client's subscriptions as it sees them. If a node's connection is lost, so is the client's, which tells it of the gap. */
public final class Subscriptions implements NodeSubscriptions.Listener {
    private static final int WEIGHT = 512;

    private final Executor client;
    private final Inbox inbox;
    private final NodeSubscriptions nodes;
    private final KeyEvents events;
    private final Runnable watcher = this::onCheckIn;

    /** What each of the client's subscriptions became. */
    private final Map<Subscription, List<Subscription>> active = new LinkedHashMap<>();

    /** Which of the client's subscriptions each one on the nodes serves. */
    private final Map<Subscription, Set<Subscription>> served = new HashMap<>();

    private final int[] countByKind = new int[Subscription.Kind.values().length];

    /** Messages that came while a command was being answered, and must follow its reply. */
    private @Nullable List<Reply> early;

    /** Primaries that have become replicas. They repeat the key events of their successors. */
    private Set<Node> demoted = Set.of();

    private List<Node> primaries = List.of();
    private Naming naming;
    private long checkedAt;
    private long weight;
    private boolean refreshing;

    public Subscriptions(Executor client, Inbox inbox, SubscriberCounts counts) {
        this.client = client;
        this.inbox = inbox;
        this.nodes = new NodeSubscriptions(client, counts, this);
        this.events = new KeyEvents(client.services(), this::deliverEvent);
        this.naming = client.services().admission().naming();
        client.services().watchers().add(watcher);
    }

    public CompletableFuture<Reply> run(Request request) {
        String command = request.word(0);
        Subscription.Kind kind = Subscription.Kind.of(command);
        List<Subscription> named = request.words().stream()
                .skip(1)
                .map(name -> new Subscription(kind, name))
                .toList();
        List<Reply> messages = new ArrayList<>();
        early = messages;
        return (command.contains("unsub") ? remove(command, kind, named) : add(command, named)).thenApply(reply -> {
            early = null;
            messages.forEach(message -> weight -= message.size());
            boolean leaving = command.contains("unsub");
            messages.add(leaving ? messages.size() : 0, reply);
            return Reply.sequence(messages);
        });
    }

    public void onLogin() {
        nodes.onLogin();
    }

    public boolean isActive() {
        return !active.isEmpty();
    }

    public boolean has(String channel) {
        return active.containsKey(new Subscription(Subscription.Kind.CHANNEL, channel));
    }

    /** As CLIENT LIST has them. Any thread may ask. */
    public String counts() {
        return "sub=" + countByKind[0] + " psub=" + countByKind[1] + " ssub=" + countByKind[2];
    }

    public long weight() {
        return weight + (long) WEIGHT * events.waiting();
    }

    @SuppressWarnings("EnumOrdinal") // The counts never leave this class.
    private void count(Subscription wanted, int by) {
        countByKind[wanted.kind().ordinal()] += by;
        weight += by * (WEIGHT + 2L * wanted.name().length());
    }

    private CompletableFuture<Reply> add(String command, List<Subscription> named) {
        List<Subscription> fresh = new ArrayList<>();
        List<Reply> confirmations = new ArrayList<>();
        for (Subscription wanted : named) {
            if (active.putIfAbsent(wanted, List.of()) == null) {
                fresh.add(wanted);
                count(wanted, 1);
            }
            confirmations.add(confirm(command, wanted.kind(), Reply.bulk(wanted.name())));
        }
        return Futures.allOk(fresh.stream().map(this::place).toList()).thenApply(reply -> {
            if (reply.isError()) {
                fresh.forEach(wanted -> Futures.then(drop(wanted), done -> {}));
            }
            return reply.isError() ? reply : Reply.sequence(confirmations);
        });
    }

    /** The first is the one that the client's user must be allowed. The others only matter once names are switched. */
    private CompletableFuture<Reply> place(Subscription wanted) {
        List<Subscription> reals = wanted.onNodes(client.services().admission().naming());
        if (active.getOrDefault(wanted, reals).isEmpty()) {
            serve(wanted, reals);
        }
        return nodes.place(wanted, reals.get(0)).thenCompose(reply -> {
            if (reply.isError() && !reals.get(0).equals(wanted)) {
                serve(wanted, List.of(wanted));
                return nodes.place(wanted, wanted);
            }
            return reply.isError()
                    ? completedFuture(reply)
                    : Futures.all(reals.stream()
                                    .skip(1)
                                    .map(real -> nodes.place(wanted, real))
                                    .toList())
                            .thenApply(any -> {
                                serve(wanted, reals);
                                return reply;
                            });
        });
    }

    private void serve(Subscription wanted, List<Subscription> reals) {
        Futures.then(reassign(wanted, reals), removed -> {});
    }

    /** Makes these the ones that serve it, if the client still wants it, and unsubscribes from those that serve none. */
    private CompletableFuture<Reply> reassign(Subscription wanted, List<Subscription> reals) {
        List<Subscription> before = active.replace(wanted, reals);
        if (before != null) {
            reals.forEach(real ->
                    served.computeIfAbsent(real, any -> new LinkedHashSet<>()).add(wanted));
        }
        List<CompletableFuture<Reply>> removals = new ArrayList<>();
        for (Subscription real : before == null ? reals : before) {
            if (before == null || !reals.contains(real)) {
                if (served.computeIfPresent(
                                real, (any, users) -> users.remove(wanted) && users.isEmpty() ? null : users)
                        == null) {
                    removals.add(nodes.remove(real));
                }
            }
        }
        return Futures.allOk(removals);
    }

    private CompletableFuture<Reply> drop(Subscription unwanted) {
        CompletableFuture<Reply> removed = reassign(unwanted, List.of());
        if (active.remove(unwanted) != null) {
            count(unwanted, -1);
        }
        return removed;
    }

    /** Messages that the node sent before it took the UNSUBSCRIBE are dropped, as if that had come a moment earlier. */
    private CompletableFuture<Reply> remove(String command, Subscription.Kind kind, List<Subscription> named) {
        List<Reply> confirmations = new ArrayList<>();
        List<CompletableFuture<Reply>> removals = new ArrayList<>();
        for (Subscription unwanted : named.isEmpty()
                ? active.keySet().stream().filter(known -> known.kind() == kind).toList()
                : named) {
            removals.add(drop(unwanted));
            confirmations.add(confirm(command, kind, Reply.bulk(unwanted.name())));
        }
        Reply reply = confirmations.isEmpty()
                ? confirm(command, kind, Reply.nil(inbox.protocol()))
                : Reply.sequence(confirmations);
        return Futures.all(removals).thenApply(done -> reply);
    }

    /** The server counts sharded channels apart from the rest. */
    private Reply confirm(String command, Subscription.Kind kind, Reply name) {
        int count = kind == Subscription.Kind.SHARD ? countByKind[2] : countByKind[0] + countByKind[1];
        return Reply.push(inbox.protocol(), Reply.bulk(command), name, Reply.integer(count));
    }

    @Override
    public void onMessage(Node node, Subscription via, List<Reply> parts, Reply push) {
        String channel = parts.get(parts.size() - 2).text();
        Reply payload = parts.get(parts.size() - 1);
        KeyEvent event = via.kind() == Subscription.Kind.SHARD ? null : KeyEvent.of(channel, payload::text);
        if (event != null) {
            if (!demoted.contains(node)) {
                events.accept(node, via, event);
            }
        } else if (via.kind() == Subscription.Kind.SHARD || nodes.isListeningTo(node)) {
            boolean carried = channel.endsWith(Renamer.CARRIER);
            String named = carried ? channel.substring(0, channel.length() - Renamer.CARRIER.length()) : channel;
            for (Subscription wanted : served.getOrDefault(via, Set.of())) {
                if (wanted.equals(via)
                        ? !carried
                        : wanted.matches(named) && carried == (wanted.kind() == Subscription.Kind.SHARD)) {
                    deliver(wanted, named, payload);
                }
            }
        }
    }

    /** A client that has moved on to the new names subscribes by those. */
    private void deliverEvent(Subscription via, KeyEvent event, String oldName) {
        for (Subscription wanted : served.getOrDefault(via, Set.of())) {
            Stream.of(oldName, event.key())
                    .filter(name -> wanted.matches(event.channel(name)))
                    .findFirst()
                    .ifPresent(name -> deliver(wanted, event.channel(name), Reply.bulk(event.payload(name))));
        }
    }

    private void deliver(Subscription wanted, String channel, Reply payload) {
        Reply word = Reply.bulk(wanted.kind().letter + "message");
        send(
                wanted.kind() == Subscription.Kind.PATTERN
                        ? Reply.push(inbox.protocol(), word, Reply.bulk(wanted.name()), Reply.bulk(channel), payload)
                        : Reply.push(inbox.protocol(), word, Reply.bulk(channel), payload));
    }

    private void send(Reply message) {
        if (early == null) {
            inbox.push(message);
        } else {
            early.add(message);
            weight += message.size();
        }
    }

    @Override
    public void onEnded(Subscription shardChannel) {
        client.services().backend().clusters().suspect(false);
        Futures.then(drop(shardChannel), done -> {});
        send(confirm("sunsubscribe", Subscription.Kind.SHARD, Reply.bulk(shardChannel.name())));
    }

    @Override
    public void onGap() {
        inbox.close();
    }

    /** Follows new jobs and new primaries, and tries again where a node did not answer. */
    private void onCheckIn() {
        events.onCheckIn();
        long now = client.loop().nanoTime();
        Naming current = client.services().admission().naming();
        List<Node> listed = client.primaries();
        boolean changed = !current.equals(naming) || !listed.equals(primaries);
        if (refreshing || early != null || (!changed && now - checkedAt < SECONDS.toNanos(1))) {
            return;
        }
        List<Node> before = primaries;
        checkedAt = now;
        naming = current;
        primaries = listed;
        refreshing = true;
        List<Subscription> stale = active.keySet().stream()
                .filter(wanted -> (changed && !wanted.onNodes(current).equals(active.get(wanted)))
                        || !requireNonNull(active.get(wanted)).stream().allMatch(nodes::reachesAll))
                .toList();
        Futures.then(Futures.all(stale.stream().map(this::place).toList()), done -> {
            refreshing = false;
            // Only once their successors are heard, so that no event is missed in between.
            demoted = Stream.concat(demoted.stream(), before.stream())
                    .filter(node -> !client.services().backend().topology().isPrimary(node))
                    .collect(Collectors.toSet());
        });
    }

    public void close() {
        client.services().watchers().remove(watcher);
        active.clear();
        served.clear();
        nodes.close();
    }
}
