package dev.retag.proxy.commands;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.retag.proxy.exec.Executor;
import dev.retag.proxy.io.Futures;
import dev.retag.proxy.push.Tracking;
import dev.retag.proxy.push.TrackingOptions;
import dev.retag.proxy.resp.Reply;
import dev.retag.proxy.resp.Request;
import dev.retag.proxy.session.Identity;
import dev.retag.proxy.session.Session;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** CLIENT. The proxy is the server that its clients are connected to, so it answers from what it knows of them. */
final class ClientCommands {
    static final Reply BAD_NAME =
            Reply.error("ERR Client names cannot contain spaces, newlines or special characters.");

    private static final Reply SYNTAX = Reply.error("ERR syntax error");
    private static final int LONGEST_NAME = 1024;

    /** A client that no node has. Asking about it shows whether the user may run the command. */
    private static final String NOBODY = Long.toString(Long.MAX_VALUE);

    private final Map<Long, Session> everyone;

    ClientCommands(Map<Long, Session> everyone) {
        this.everyone = everyone;
    }

    static boolean isName(String text) {
        return text.length() <= LONGEST_NAME && text.chars().allMatch(c -> c > ' ' && c <= '~');
    }

    /** Null for those that need a node, or must wait for the commands before them. */
    @Nullable
    Reply answerAtOnce(Session session, Request request) {
        Identity identity = session.identity();
        Tracking tracking = session.tracking();
        return switch (request.word(1)) {
            case "id" -> Reply.integer(identity.id);
            case "getname" -> identity.name.isEmpty() ? Reply.nil(session.protocol()) : Reply.bulk(identity.name);
            case "setname" -> set(request, 3, name -> identity.name = name);
            case "setinfo" ->
                request.is(2, "lib-name") || request.is(2, "lib-ver")
                        ? set(
                                request,
                                4,
                                request.is(2, "lib-name")
                                        ? name -> identity.library = name
                                        : version -> identity.libraryVersion = version)
                        : Reply.error(
                                "ERR Unrecognized option '" + request.shown(Math.min(2, request.size() - 1)) + "'");
            case "reply" -> replyMode(session, request);
            case "getredir" ->
                Reply.integer(tracking == null ? -1 : tracking.options().redirect());
            case "trackinginfo" -> trackingInfo(session.protocol(), tracking);
            case "caching" ->
                tracking == null
                        ? Reply.error(
                                "ERR CLIENT CACHING can be called only when the client is in tracking mode with OPTIN or OPTOUT mode enabled")
                        : tracking.cacheNext(request);
            // Hints about a connection that the node does not have.
            case "capa" -> Reply.OK;
            case "no-evict" -> request.is(2, "on") || request.is(2, "off") ? Reply.OK : SYNTAX;
            default -> null;
        };
    }

    CompletableFuture<Reply> run(Session session, Request request) {
        Executor client = session.executor();
        Reply known = answerAtOnce(session, request);
        return known != null
                ? completedFuture(known)
                : switch (request.word(1)) {
                    case "info" -> completedFuture(Reply.verbatim(session.protocol(), ClientList.describe(session)));
                    case "list" ->
                        Futures.unlessError(
                                client.askAny(Request.of("CLIENT", "LIST", "ID", NOBODY)),
                                allowed -> completedFuture(ClientList.list(session, everyone.values(), request)));
                    case "kill" ->
                        Futures.unlessError(
                                client.askAny(Request.of("CLIENT", "KILL", "ID", NOBODY)),
                                allowed -> completedFuture(ClientList.kill(session, everyone.values(), request)));
                    case "unblock" ->
                        Futures.unlessError(
                                client.askAny(
                                        request.size() > 2 && request.count(2) >= 0
                                                ? request.with(2, NOBODY)
                                                : request),
                                allowed -> unblock(session, request));
                    case "tracking" -> track(session, request);
                    case "no-touch" ->
                        request.is(2, "on") || request.is(2, "off")
                                ? LoginCommands.change(
                                        session, client.connections().login().withNoTouch(request.is(2, "on")))
                                : completedFuture(SYNTAX);
                    case "pause", "unpause" ->
                        completedFuture(ServerCommands.refuseAdministration(
                                client, "CLIENT " + request.word(1).toUpperCase(Locale.ROOT)));
                    default ->
                        completedFuture(
                                Reply.error("ERR unknown subcommand '" + request.shown(1) + "'. Try CLIENT HELP."));
                };
    }

    private static Reply set(Request request, int size, Consumer<String> setter) {
        if (request.size() != size) {
            return Reply.error("ERR wrong number of arguments for 'client|" + request.word(1) + "' command");
        }
        if (!isName(request.text(size - 1))) {
            return BAD_NAME;
        }
        setter.accept(request.text(size - 1));
        return Reply.OK;
    }

    private static Reply replyMode(Session session, Request request) {
        if (session.transaction().isOpen()
                || request.size() != 3
                || !request.word(2).matches("on|off|skip")) {
            return SYNTAX;
        }
        session.setReplyMode(Session.ReplyMode.valueOf(request.word(2).toUpperCase(Locale.ROOT)));
        return request.is(2, "on") ? Reply.OK : Reply.NOTHING;
    }

    private CompletableFuture<Reply> unblock(Session asking, Request request) {
        Session blocked = everyone.get(request.count(2));
        CompletableFuture<Reply> outcome = new CompletableFuture<>();
        if (blocked == null) {
            return completedFuture(Reply.integer(0));
        }
        blocked.loop().execute(() -> {
            boolean was = blocked.executor().unblock(request.is(3, "error"));
            asking.loop().execute(() -> outcome.complete(Reply.integer(was ? 1 : 0)));
        });
        return outcome;
    }

    private CompletableFuture<Reply> track(Session session, Request request) {
        Tracking now = session.tracking();
        if (request.is(2, "off")) {
            session.setTracking(null);
            return completedFuture(Reply.OK);
        }
        TrackingOptions options;
        try {
            options = TrackingOptions.read(request, now == null ? null : now.options());
        } catch (IllegalArgumentException e) {
            return completedFuture(Reply.error(String.valueOf(e.getMessage())));
        }
        if (options.redirect() != 0 && !everyone.containsKey(options.redirect())) {
            return completedFuture(Reply.error("ERR The client ID you want redirect to does not exist"));
        }
        if (now != null) {
            return now.change(options);
        }
        Tracking tracking = new Tracking(session.executor(), session, options, everyone::get);
        session.setTracking(tracking);
        return tracking.open().thenApply(reply -> {
            if (reply.isError()) {
                session.setTracking(null);
            }
            return reply;
        });
    }

    private static Reply trackingInfo(int protocol, @Nullable Tracking tracking) {
        Reply flags = Reply.strings(tracking == null ? List.of("off") : tracking.flags());
        List<String> prefixes =
                tracking == null ? List.of() : tracking.options().prefixes();
        return Reply.map(
                protocol,
                Reply.bulk("flags"),
                protocol == 3 ? Reply.raw("~" + flags.toString().substring(1)) : flags,
                Reply.bulk("redirect"),
                Reply.integer(tracking == null ? -1 : tracking.options().redirect()),
                Reply.bulk("prefixes"),
                Reply.strings(
                        prefixes.isEmpty()
                                        && tracking != null
                                        && tracking.options().has("bcast")
                                ? List.of("")
                                : prefixes));
    }
}
