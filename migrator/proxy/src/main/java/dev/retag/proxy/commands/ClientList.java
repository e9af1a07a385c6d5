package dev.retag.proxy.commands;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.retag.proxy.push.Subscriptions;
import dev.retag.proxy.push.Tracking;
import dev.retag.proxy.resp.Reply;
import dev.retag.proxy.resp.Request;
import dev.retag.proxy.session.Identity;
import dev.retag.proxy.session.Session;
import dev.retag.proxy.upstream.Login;
import java.net.InetSocketAddress;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** CLIENT LIST, INFO and KILL, over the clients of this proxy. */
final class ClientList {
    private ClientList() {}

    static Reply list(Session asking, Collection<Session> everyone, Request request) {
        Set<Long> ids =
                IntStream.range(3, request.size()).mapToObj(request::count).collect(Collectors.toSet());
        return Reply.verbatim(
                asking.protocol(),
                everyone.stream()
                        .filter(session -> request.is(2, "id")
                                ? ids.contains(session.identity().id)
                                : !request.is(2, "type") || request.is(3, type(session)))
                        .sorted(Comparator.comparingLong(session -> session.identity().id))
                        .map(ClientList::describe)
                        .collect(Collectors.joining()));
    }

    static Reply kill(Session asking, Collection<Session> everyone, Request request) {
        boolean oldForm = request.size() == 3;
        Predicate<Session> chosen =
                session -> !oldForm || address(session.identity().peer.remote()).equals(request.text(2));
        boolean skipMe = !oldForm;
        for (int at = 2; !oldForm && at < request.size(); at += 2) {
            String value = at + 1 < request.size() ? request.text(at + 1) : "";
            Function<Session, String> field = switch (value.isEmpty() ? "" : request.word(at)) {
                case "id" -> session -> Long.toString(session.identity().id);
                case "addr" -> session -> address(session.identity().peer.remote());
                case "laddr" -> session -> address(session.identity().peer.local());
                case "user" ->
                    session -> session.executor()
                            .connections()
                            .login()
                            .credentials()
                            .user();
                case "type" -> session -> value.equalsIgnoreCase(type(session)) ? value : "";
                case "skipme" -> session -> value;
                default -> null;
            };
            if (field == null) {
                return Reply.error("ERR syntax error");
            }
            skipMe = request.is(at, "skipme") ? request.is(at + 1, "yes") : skipMe;
            chosen = chosen.and(session -> field.apply(session).equals(value));
        }
        List<Session> victims = everyone.stream()
                .filter(skipMe ? chosen.and(session -> !session.equals(asking)) : chosen)
                .toList();
        victims.forEach(session -> session.loop().execute(session.equals(asking) ? session::quit : session::close));
        return !oldForm
                ? Reply.integer(victims.size())
                : victims.isEmpty() ? Reply.error("ERR No such client") : Reply.OK;
    }

    private static String type(Session session) {
        return session.isSubscribed() ? "pubsub" : "normal";
    }

    /** With the counters that libraries expect to find, as zero. */
    static String describe(Session session) {
        Identity identity = session.identity();
        Login login = session.executor().connections().login();
        Subscriptions subscriptions = session.subscriptions();
        Tracking tracking = session.tracking();
        String flags = (session.isSubscribed() ? "P" : "")
                + (session.transaction().isOpen() ? "x" : "")
                + (session.executor().isBlocked() ? "b" : "")
                + (tracking != null ? "t" : "");
        return "id=" + identity.id + " addr=" + address(identity.peer.remote()) + " laddr="
                + address(identity.peer.local()) + " fd=0 name=" + identity.name
                + " age=" + NANOSECONDS.toSeconds(session.loop().nanoTime() - identity.connectedAt) + " idle=0 flags="
                + (flags.isEmpty() ? "N" : flags)
                + " db=" + login.database() + " "
                + (subscriptions == null ? "sub=0 psub=0 ssub=0" : subscriptions.counts()) + " multi="
                + session.transaction().size()
                + " qbuf=0 qbuf-free=0 argv-mem=0 multi-mem=0 rbs=0 rbp=0 obl=0 oll=0 omem=0 tot-mem=0 events=r cmd="
                + identity.lastCommand
                + " user=" + login.credentials().user() + " redir="
                + (tracking == null ? -1 : tracking.options().redirect()) + " resp=" + login.protocol()
                + " lib-name=" + identity.library + " lib-ver=" + identity.libraryVersion + "\n";
    }

    private static String address(InetSocketAddress address) {
        return address.getHostString() + ":" + address.getPort();
    }
}
