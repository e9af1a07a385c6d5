package dev.retag.proxy.push;

import dev.retag.proxy.resp.Request;
import dev.retag.proxy.route.Location;
import dev.retag.proxy.route.Naming;
import dev.retag.proxy.route.Renamer;
import dev.retag.redis.Glob;
import java.util.List;
import java.util.stream.Stream;

/** One channel or pattern, as a client or a node knows it. */
record Subscription(Kind kind, String name) {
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

    Request request(String verb) {
        return Request.of(kind.letter + verb, name);
    }

    /** Whether it may get key events, which a node tells only its own subscribers of. */
    boolean wantsEvents() {
        return kind == Kind.CHANNEL
                ? KeyEvent.Form.of(name) != null
                : kind == Kind.PATTERN && KeyEvent.Form.mayBegin(Glob.prefix(name));
    }

    boolean matches(String channel) {
        return kind == Kind.PATTERN ? Glob.matches(name, channel) : name.equals(channel);
    }

    /** What to subscribe to on the nodes, so as to get its messages under any name, and each of them once. */
    List<Subscription> onNodes(Naming naming) {
        if (kind == Kind.SHARD) {
            return naming.isLeftBehind(Naming.key(name))
                    ? List.of(this, new Subscription(Kind.CHANNEL, name + Renamer.CARRIER))
                    : List.of(this);
        }
        KeyEvent.Form form = KeyEvent.Form.of(name);
        if (!wantsEvents() || naming.isEmpty() || (form != null && !form.hasKeyInChannel())) {
            return List.of(this);
        }
        if (kind == Kind.PATTERN) {
            // Whatever follows its first wildcard may spell out an old name.
            int end = KeyEvent.prefixEnd(name);
            String start = end < 0 ? Glob.escape(Glob.prefix(name)) : name.substring(0, end);
            boolean mayBeOld = end < 0
                    || form == KeyEvent.Form.SUBKEYSPACEEVENT
                    || naming.mayBeOld(Glob.prefix(name.substring(end)));
            return List.of(mayBeOld ? new Subscription(kind, start + "*") : this);
        }
        KeyEvent event = KeyEvent.of(name, () -> "");
        if (event == null) {
            return List.of(this);
        }
        Location key = naming.locate(Naming.key(event.key()));
        return Stream.of(key.asked(), key.live(), key.eventual())
                .map(each -> new Subscription(kind, event.channel(Naming.text(each))))
                .distinct()
                .toList();
    }
}
