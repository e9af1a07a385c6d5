package dev.retag.proxy.fake;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.retag.client.names.Key;
import dev.retag.proxy.resp.Reply;
import dev.retag.proxy.resp.Request;
import dev.retag.proxy.resp.RequestReader;
import dev.retag.proxy.route.ScriptText;
import dev.retag.redis.Glob;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** One connection to a {@link FakeNode}, and the commands that it runs. A script answers with its keys. */
public final class FakeLink extends FakeSocket {
    String lastCommand = "";

    private final FakeNode node;
    private final long id;
    private final ArrayDeque<Request> waiting = new ArrayDeque<>();
    private final RequestReader reader = new RequestReader(Integer.MAX_VALUE, this::onRequest);
    private final Map<String, Set<String>> subscribed =
            Map.of("", new HashSet<>(), "p", new HashSet<>(), "s", new HashSet<>());
    private final Map<String, String> watched = new HashMap<>();
    private final List<String> unnoted = new ArrayList<>();
    private List<Request> queued;
    private Request blockedBy;
    private boolean aborted;
    private boolean asking;
    private boolean ended;
    private int protocol = 2;

    FakeLink(FakeNode node, long id) {
        super(node.cluster.loop);
        this.node = node;
        this.id = id;
    }

    boolean isBlocked() {
        return blockedBy != null;
    }

    @Override
    void onPeerBytes(byte[] bytes) {
        reader.feed(bytes, bytes.length);
        node.runAll();
    }

    private void onRequest(Request request) {
        lastCommand = String.join(" ", request.words());
        if (request.is(0, "multi") || !unnoted.isEmpty()) {
            unnoted.add(lastCommand);
        } else {
            node.note(lastCommand);
        }
        if (request.is(0, "exec")) {
            unnoted.forEach(node::note);
            unnoted.clear();
        }
        waiting.add(request);
    }

    @Override
    void onPeerEnd() {
        ended = true;
        node.runAll();
    }

    void runWaiting() {
        Reply popped = isBlocked() ? pop(blockedBy) : Reply.nil(protocol);
        if (!popped.isNil()) {
            unblock(popped);
        }
        while (!isBlocked() && !waiting.isEmpty()) {
            Request request = waiting.remove();
            Reply reply = handle(request);
            aborted |= queued != null && reply.isError();
            asking = request.is(0, "asking") || (asking && queued != null);
            if (request.is(0, "blpop") && reply.isNil()) {
                block(request);
            } else {
                write(reply.toString());
            }
        }
        if (ended && node.links.remove(this)) {
            endInput();
        }
    }

    private void block(Request request) {
        blockedBy = request;
        long millis = (long) (1000 * Double.parseDouble(request.text(request.size() - 1)));
        if (millis > 0) {
            node.cluster.loop.after(millis, () -> {
                if (blockedBy == request) {
                    unblock(Reply.nilArray(protocol));
                }
            });
        }
    }

    private void unblock(Reply reply) {
        blockedBy = null;
        write(reply.toString());
        node.cluster.loop.execute(node::runAll);
    }

    private Reply handle(Request request) {
        Reply scripted = node.scriptedReply(request);
        if (scripted != null) {
            return scripted;
        }
        List<Key> keys = FakeCommands.TABLE.keysOf(request);
        if (keys.stream().map(Key::slot).distinct().count() > 1) {
            return Reply.error("CROSSSLOT Keys in request don't hash to the same slot");
        }
        FakeNode owner =
                keys.isEmpty() || asking ? node : node.cluster.owner(keys.get(0).slot());
        if (owner != node) {
            return Reply.error("MOVED " + keys.get(0).slot() + " " + owner.address);
        }
        if (queued != null && !request.is(0, "exec")) {
            queued.add(request);
            return Reply.simple("QUEUED");
        }
        return run(request);
    }

    private Reply run(Request request) {
        Map<String, String> strings = node.strings;
        List<String> arguments = request.words().subList(1, request.size());
        String first = arguments.isEmpty() ? "" : arguments.get(0);
        String name = request.word(0);
        return switch (name) {
            case "hello" -> {
                protocol = Integer.parseInt(first);
                yield Reply.map(protocol, Reply.bulk("id"), Reply.integer(id));
            }
            case "ping" -> Reply.simple("PONG");
            case "cluster" -> node.cluster.slots();
            case "get" -> value(first);
            case "hget" -> Reply.nil(protocol);
            case "mget" -> Reply.array(arguments.stream().map(this::value).toList());
            case "set", "mset" -> {
                for (int at = 0; at + 1 < arguments.size(); at += 2) {
                    strings.put(arguments.get(at), arguments.get(at + 1));
                }
                yield Reply.OK;
            }
            case "incr" ->
                Reply.integer(Long.parseLong(strings.merge(first, "1", (was, one) -> "" + (Long.parseLong(was) + 1))));
            case "del", "unlink" ->
                Reply.integer(arguments.stream()
                        .map(strings::remove)
                        .filter(Objects::nonNull)
                        .count());
            case "dbsize" -> Reply.integer(strings.size());
            case "scan" ->
                Reply.array(
                        Reply.bulk("0"),
                        Reply.strings(strings.keySet().stream()
                                .filter(key -> Glob.matches(arguments.get(2), key))
                                .toList()));
            case "rpush" -> {
                node.lists.computeIfAbsent(first, any -> new ArrayDeque<>()).add(arguments.get(1));
                node.cluster.loop.execute(node::runAll);
                yield Reply.integer(node.lists.get(first).size());
            }
            case "blpop" -> pop(request);
            case "multi", "exec", "watch", "unwatch" -> transaction(name, arguments);
            case "client" -> request.is(1, "unblock") ? unblockOther(request.count(2)) : Reply.OK;
            case "eval", "evalsha", "script" -> script(request);
            case "publish" -> Reply.integer(node.cluster.publish(node, first, arguments.get(1)));
            case "subscribe", "psubscribe", "ssubscribe", "unsubscribe", "punsubscribe", "sunsubscribe" -> {
                Set<String> known = subscribed.get(name.replaceFirst("(un)?subscribe", ""));
                known.add(first);
                known.removeIf(each -> name.contains("unsub") && each.equals(first));
                yield Reply.push(protocol, Reply.bulk(name), Reply.bulk(first), Reply.integer(known.size()));
            }
            default -> Reply.OK;
        };
    }

    private Reply value(String key) {
        return node.strings.containsKey(key) ? Reply.bulk(node.strings.get(key)) : Reply.nil(protocol);
    }

    private Reply pop(Request request) {
        String element =
                node.lists.getOrDefault(request.text(1), new ArrayDeque<>()).poll();
        return element == null ? Reply.nilArray(protocol) : Reply.strings(List.of(request.text(1), element));
    }

    private Reply transaction(String name, List<String> keys) {
        if (name.equals("multi")) {
            queued = new ArrayList<>();
            aborted = false;
        } else if (name.equals("watch")) {
            keys.forEach(key -> watched.put(key, node.strings.get(key)));
        } else {
            boolean changed =
                    watched.keySet().stream().anyMatch(key -> !Objects.equals(watched.get(key), node.strings.get(key)));
            List<Request> commands = queued;
            watched.clear();
            if (name.equals("exec")) {
                queued = null;
                return aborted
                        ? Reply.error("EXECABORT Transaction discarded because of previous errors.")
                        : changed
                                ? Reply.nilArray(protocol)
                                : Reply.array(commands.stream().map(this::run).toList());
            }
        }
        return Reply.OK;
    }

    private Reply unblockOther(long otherId) {
        List<FakeLink> found = node.links.stream()
                .filter(link -> link.id == otherId && link.isBlocked())
                .toList();
        found.forEach(link -> link.unblock(Reply.error("UNBLOCKED client unblocked via CLIENT UNBLOCK")));
        return Reply.integer(found.size());
    }

    private Reply script(Request request) {
        if (request.is(0, "script") && !request.is(1, "load")) {
            node.scripts.keySet().removeIf(sha -> request.is(1, "flush"));
            return Reply.OK;
        }
        String text = request.text(request.is(0, "script") ? 2 : 1);
        String sha = request.is(0, "evalsha") ? text : ScriptText.sha1(text.getBytes(ISO_8859_1));
        if (!request.is(0, "evalsha")) {
            node.scripts.put(sha, text);
        }
        if (!node.scripts.containsKey(sha)) {
            return Reply.error("NOSCRIPT No matching script. Please use EVAL.");
        }
        return request.is(0, "script")
                ? Reply.bulk(sha)
                : Reply.strings(request.words().subList(3, 3 + (int) request.count(2)));
    }

    int tell(String channel, String payload) {
        List<Reply> messages = new ArrayList<>();
        if (subscribed.get("").contains(channel)) {
            messages.add(Reply.push(protocol, Reply.bulk("message"), Reply.bulk(channel), Reply.bulk(payload)));
        }
        subscribed.get("p").stream()
                .filter(pattern -> Glob.matches(pattern, channel))
                .map(pattern -> Reply.push(
                        protocol,
                        Reply.bulk("pmessage"),
                        Reply.bulk(pattern),
                        Reply.bulk(channel),
                        Reply.bulk(payload)))
                .forEach(messages::add);
        messages.forEach(message -> write(message.toString()));
        return messages.size();
    }
}
