package dev.retag.proxy.route;

import dev.retag.client.names.Key;
import dev.retag.proxy.resp.Frames;
import dev.retag.proxy.resp.Reply;
import dev.retag.proxy.resp.Request;
import dev.retag.redis.CommandTable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Puts live names into a command, and the client's names back into its reply. Scripts have a prelude instead. */
public final class Renamer {
    /** After the name of a shard channel, the plain channel that carries its messages from other slots. */
    public static final String CARRIER = "\0retag:shard";

    private static final int MODULE_DEPTH = 4;

    private Renamer() {}

    /** @param place where the command, or its transaction, runs */
    public static Frames command(Statement statement, Placement keys, int place) {
        Request request = statement.request();
        if (statement.treatment() == Treatment.SHARD_PUBLISH) {
            Key channel = request.argument(1);
            return channel.slot() != place && keys.naming().isLeftBehind(channel)
                    ? Request.of("PUBLISH", request.text(1) + CARRIER, request.text(2))
                    : request;
        }
        if (!keys.isRenamed()) {
            return request;
        }
        if (statement.treatment() == Treatment.SORT) {
            List<String> words = statement.withKeys(List.of(keys.live())).words();
            for (int at : statement.spec().patternPositions(request)) {
                Key pattern = CommandTable.withoutField(request.argument(at));
                words.set(
                        at,
                        Naming.text(keys.naming().locate(pattern).live())
                                + request.text(at).substring(pattern.length()));
            }
            return Request.of(words);
        }
        return out -> request.writeTo(out, 0, statement.positions(), keys.live());
    }

    /** Whether a reply that is no error can hold a live name. */
    public static boolean namesKeys(Statement statement, Placement keys) {
        Treatment treatment = statement.treatment();
        return treatment == Treatment.MODULE
                ? keys.naming().anySwitched()
                : keys.isRenamed() && (treatment == Treatment.POP || treatment == Treatment.STREAMS);
    }

    public static Reply reply(Statement statement, Placement keys, Reply reply) {
        if (reply.isError()) {
            return error(reply, keys);
        }
        if (!reply.isAggregate() || !namesKeys(statement, keys)) {
            return reply;
        }
        return switch (statement.treatment()) {
            case POP -> rename(reply, Integer.MAX_VALUE, keys);
            case STREAMS ->
                reply.isMap()
                        ? rename(reply, 2, keys)
                        : reply.withItems(reply.items().stream()
                                .map(stream -> rename(stream, 2, keys))
                                .toList());
            default ->
                reply.withLeaves(MODULE_DEPTH, leaf -> {
                    String visible = leaf.isString() ? keys.naming().visible(leaf.text(), false) : null;
                    return visible == null ? leaf : Reply.bulk(visible);
                });
        };
    }

    public static Reply error(Reply error, Placement keys) {
        if (!keys.isRenamed() || error.isRefusal()) {
            return error;
        }
        String text = error.text();
        for (Location key : keys.all()) {
            text = text.replace(Naming.text(key.live()), Naming.text(key.asked()));
        }
        return Reply.error(text);
    }

    /** Maps the first item, and each one a stride further on. */
    private static Reply rename(Reply reply, long stride, Placement keys) {
        List<Reply> items = reply.items();
        for (long at = 0; at < items.size(); at += stride) {
            items.set((int) at, Reply.bulk(keys.askedFor(items.get((int) at).text())));
        }
        return reply.withItems(items);
    }

    /** The beginning of a large reply with its one name mapped; null if names may stand further on. */
    public static @Nullable Reply head(Statement statement, Placement keys, Reply head) {
        if (!namesKeys(statement, keys)) {
            return head;
        }
        if (statement.treatment() != Treatment.POP && keys.size() != 1) {
            return null;
        }
        String text = head.toString();
        int name = text.indexOf('$');
        for (Location key : keys.all()) {
            String live = Reply.bulk(Naming.text(key.live())).toString();
            if (text.startsWith(live, name)) {
                return Reply.raw(text.substring(0, name)
                        + Reply.bulk(Naming.text(key.asked()))
                        + text.substring(name + live.length()));
            }
        }
        return null;
    }
}
