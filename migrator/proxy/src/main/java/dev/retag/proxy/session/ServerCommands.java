package dev.retag.proxy.session;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.retag.proxy.names.Names;
import dev.retag.proxy.resp.Reply;
import dev.retag.proxy.resp.Request;
import dev.retag.proxy.script.Scripts;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Commands with no key that concern the whole cluster. Each is sent as the client, so the server judges its rights. */
final class ServerCommands {
    private static final Pattern REPLICAS = Pattern.compile("connected_slaves:(\\d+)");
    private static final long INFO_TIMEOUT_MS = 1000;

    private ServerCommands() {}

    static CompletableFuture<Reply> run(Client client, Request request) {
        String name = request.word(0);
        return switch (name) {
            case "info" -> info(client, request);
            case "dbsize" -> client.askAll(request).thenApply(Task::sum);
            case "role" ->
                client.askAny(request)
                        .thenApply(reply -> reply.isError()
                                ? reply
                                : Reply.array(Reply.bulk("master"), Reply.integer(0), Reply.array()));
            case "flushall", "flushdb" ->
                client.shared.gate().hasGate()
                        ? completedFuture(Reply.refusal(
                                "a flush would delete the job's gate and receipts too. Finish or abort the job first"))
                        : everywhere(client, request);
            case "pubsub" -> pubSub(client, request);
            default -> subcommand(client, request, name + " " + request.word(1));
        };
    }

    private static CompletableFuture<Reply> subcommand(Client client, Request request, String name) {
        Scripts scripts = client.shared.scripts();
        return switch (name) {
            case "config get",
                    "function list",
                    "function dump",
                    "function stats",
                    "module list",
                    "acl whoami",
                    "acl cat",
                    "acl genpass" -> client.askAny(request);
            case "config set", "function load", "function delete", "function flush", "function restore" ->
                everywhere(client, request);
            case "script kill", "function kill" ->
                client.askAll(request)
                        .thenApply(replies -> replies.stream()
                                .filter(reply -> !reply.isError("NOTBUSY"))
                                .findFirst()
                                .orElse(replies.get(0)));
            case "script load" -> loadScript(client, request);
            case "script exists" ->
                client.askAny(request)
                        .thenApply(reply -> reply.isError()
                                ? reply
                                : Reply.array(IntStream.range(2, request.size())
                                        .mapToObj(at -> Reply.integer(scripts.find(request.word(at)) == null ? 0 : 1))
                                        .toList()));
            case "script flush" ->
                everywhere(client, request).thenApply(reply -> {
                    if (!reply.isError()) {
                        scripts.clear();
                    }
                    return reply;
                });
            default ->
                completedFuture(
                        Reply.refusal(
                                Dispatcher.shown(request, 0)
                                        + " names no key, so the proxy cannot tell which node it is for or map its reply. Connect to a node for this"));
        };
    }

    private static CompletableFuture<Reply> everywhere(Client client, Request request) {
        return client.askAll(request).thenApply(replies -> Task.combine(replies, all -> all.get(0)));
    }

    /** The server compiles the script as it is, so that a syntax error is reported in the client's own terms. */
    private static CompletableFuture<Reply> loadScript(Client client, Request request) {
        return client.askAny(request)
                .thenApply(reply -> reply.isError()
                        ? reply
                        : Reply.bulk(client.shared
                                .scripts()
                                .remember(request.bytes(2))
                                .sha()));
    }

    /** One node's, but with the lowest count of replicas: Redisson has its locks wait for that many. */
    private static CompletableFuture<Reply> info(Client client, Request request) {
        return client.askAny(request).thenCompose(reply -> {
            if (reply.isError() || !REPLICAS.matcher(reply.text()).find()) {
                return completedFuture(reply);
            }
            List<CompletableFuture<Reply>> others = client.shared.primaries().stream()
                    .map(node -> client.ask(node, Request.of("INFO", "replication")))
                    .toList();
            CompletableFuture<List<Reply>> answered = Task.all(others);
            client.worker.loop.after(INFO_TIMEOUT_MS, () -> others.forEach(other -> other.complete(reply)));
            return answered.thenApply(replies -> {
                long fewest = Stream.concat(Stream.of(reply), replies.stream())
                        .flatMap(info -> REPLICAS.matcher(info.text()).results())
                        .mapToLong(found -> Long.parseLong(found.group(1)))
                        .min()
                        .orElse(0);
                String text = REPLICAS.matcher(reply.text()).replaceFirst("connected_slaves:" + fewest);
                return Reply.verbatim(client.protocol(), text.replaceAll("(?m)^slave\\d+:.*\r\n", ""));
            });
        });
    }

    private static CompletableFuture<Reply> pubSub(Client client, Request request) {
        Names names = client.gate().names();
        Predicate<String> unsharded = channel -> names.isUnsharded(Names.key(channel));
        return switch (request.word(1)) {
            case "numpat" -> client.askAll(request).thenApply(Task::sum);
            case "channels" ->
                client.askAll(request)
                        .thenApply(replies -> Task.combine(
                                replies, all -> Reply.strings(channels(all).toList())));
            case "numsub" ->
                client.askAll(request).thenApply(replies -> Task.combine(replies, ServerCommands::addCounts));
            case "shardchannels" ->
                client.askAll(request)
                        .thenCombine(
                                client.askAll(request.with(1, "CHANNELS")),
                                (sharded, plain) -> Task.combine(
                                        sharded,
                                        all -> Reply.strings(Stream.concat(
                                                        channels(all),
                                                        channels(plain).filter(unsharded))
                                                .distinct()
                                                .toList())));
            case "shardnumsub" ->
                Task.all(request.words().stream()
                                .skip(2)
                                .map(channel -> pubSubCount(
                                        client, unsharded.test(channel) ? "NUMSUB" : "SHARDNUMSUB", channel))
                                .toList())
                        .thenApply(replies -> Task.combine(
                                replies,
                                all -> Reply.array(all.stream()
                                        .flatMap(pair -> pair.items().stream())
                                        .toList())));
            default -> client.askAny(request);
        };
    }

    private static CompletableFuture<Reply> pubSubCount(Client client, String kind, String channel) {
        return client.askAll(Request.of("PUBSUB", kind, channel))
                .thenApply(replies -> Task.combine(replies, ServerCommands::addCounts));
    }

    private static Stream<String> channels(List<Reply> replies) {
        return replies.stream()
                .flatMap(reply -> reply.items().stream())
                .map(Reply::text)
                .distinct();
    }

    /** Each reply has the same channels, each followed by its count. */
    private static Reply addCounts(List<Reply> replies) {
        List<Reply> totals = replies.get(0).items();
        for (Reply reply : replies.subList(1, replies.size())) {
            List<Reply> items = reply.items();
            for (int at = 1; at < totals.size(); at += 2) {
                totals.set(
                        at,
                        Reply.integer(totals.get(at).number() + items.get(at).number()));
            }
        }
        return replies.get(0).withItems(totals);
    }
}
