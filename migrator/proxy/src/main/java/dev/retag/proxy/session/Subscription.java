package dev.retag.proxy.session;

import dev.retag.client.names.Key;
import dev.retag.proxy.names.Names;
import dev.retag.proxy.resp.Reply;
import dev.retag.redis.Glob;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One channel or pattern, as a client or a node knows it. */
record Subscription(Kind kind, String name) {
    private static final String EVENTS = "__key";
    private static final String KEYSPACE = "__keyspace@";
    private static final String KEYEVENT = "__keyevent@";
    private static final String SEPARATOR = "__:";

    enum Kind {
        CHANNEL(""),
        PATTERN("p"),
        SHARD("s");

        /** What the names of its commands and messages begin with. */
        final String letter;

        Kind(String letter) {
            this.letter = letter;
        }

        /** From such a word as "psubscribe", "smessage" or "unsubscribe". */
        static Kind of(String word) {
            return word.startsWith("p") ? PATTERN : word.startsWith("s") && !word.equals("subscribe") ? SHARD : CHANNEL;
        }
    }

    /** A message that the server sends about a key. The key is in the channel's name, or is the payload. */
    record KeyEvent(String prefix, boolean keyInChannel, String key, String event) {
        static @Nullable KeyEvent of(String channel, Reply payload) {
            int end = channel.indexOf(SEPARATOR) + SEPARATOR.length();
            boolean keyInChannel = channel.startsWith(KEYSPACE);
            if (end < SEPARATOR.length() || !(keyInChannel || channel.startsWith(KEYEVENT))) {
                return null;
            }
            String rest = channel.substring(end);
            return new KeyEvent(
                    channel.substring(0, end),
                    keyInChannel,
                    keyInChannel ? rest : payload.text(),
                    keyInChannel ? payload.text() : rest);
        }

        boolean isIn(int database) {
            return prefix.endsWith("@" + database + SEPARATOR);
        }

        String channel(String name) {
            return prefix + (keyInChannel ? name : event);
        }

        Reply payload(String name) {
            return Reply.bulk(keyInChannel ? event : name);
        }
    }

    /** Whether it may get key events, which a node tells only its own subscribers of. */
    boolean wantsEvents() {
        return kind == Kind.CHANNEL
                ? name.startsWith(EVENTS)
                : kind == Kind.PATTERN && Glob.overlap(Glob.prefix(name), EVENTS);
    }

    boolean matches(String channel) {
        return kind == Kind.PATTERN ? Glob.matches(name, channel) : name.equals(channel);
    }

    /** What to subscribe to on the nodes, so as to get its messages under either name, and each of them once. */
    List<Subscription> onNodes(Names names) {
        if (kind == Kind.SHARD) {
            return List.of(names.isUnsharded(Names.key(name)) ? new Subscription(Kind.CHANNEL, name) : this);
        }
        int end = name.indexOf(SEPARATOR) + SEPARATOR.length();
        if (!wantsEvents() || name.startsWith(KEYEVENT)) {
            return List.of(this);
        }
        if (kind == Kind.PATTERN) {
            // Whatever follows its first wildcard may spell out an old name.
            String start = end < SEPARATOR.length() ? Glob.escape(Glob.prefix(name)) : name.substring(0, end);
            boolean mayBeOld = end < SEPARATOR.length() || names.mayBeOld(Glob.prefix(name.substring(end)));
            return List.of(mayBeOld ? new Subscription(kind, start + "*") : this);
        }
        Key renamed = end < SEPARATOR.length() ? null : names.mapping().forward(Names.key(name.substring(end)));
        return renamed == null
                ? List.of(this)
                : Stream.of(this, new Subscription(kind, name.substring(0, end) + Names.text(renamed)))
                        .distinct()
                        .toList();
    }
}
