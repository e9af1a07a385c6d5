package dev.retag.proxy.route;

import dev.retag.proxy.resp.Request;
import dev.retag.redis.CommandSpec;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/** What the proxy does with a command: the one table. Commands with keys are described by the server, and need no entry. */
public enum Treatment {
    /** To the node of its keys. */
    KEYED(InMulti.ON_NODE, ""),
    /** The reply begins with a key's name. */
    POP(InMulti.ON_NODE, "blpop brpop bzpopmin bzpopmax lmpop zmpop blmpop bzmpop"),
    /** The reply lists streams by name. */
    STREAMS(InMulti.ON_NODE, "xread xreadgroup"),
    SORT(InMulti.ON_NODE, "sort sort_ro"),
    /** It may take a key to another server or database, under the name that it has there and then. */
    EXPORT(InMulti.ON_NODE, "migrate move copy"),
    SCRIPT(InMulti.ON_NODE, "eval evalsha eval_ro evalsha_ro"),
    FUNCTION(InMulti.ON_NODE, "fcall fcall_ro"),
    SHARD_PUBLISH(InMulti.ON_NODE, "spublish"),
    /** To the node where subscribers listen. */
    PUBLISH(InMulti.ON_NODE, "publish"),
    /** A module's command with no key, such as FT.SEARCH. To the old tag's node. */
    MODULE(InMulti.ON_NODE, ""),
    /** It changes nothing, so whichever node answers first will do. */
    ANY_NODE(
            InMulti.ON_NODE,
            "ping echo time command lolwut lastsave config|get config|help function|list function|dump function|stats function|help"
                    + " module|list acl|whoami acl|cat acl|genpass acl|list acl|users acl|getuser acl|dryrun acl|help cluster|keyslot"
                    + " cluster|help script|help client|help object|help xinfo|help xgroup|help memory|help memory|stats memory|doctor"
                    + " memory|malloc-stats pubsub|help"),
    /** About the old tag's node alone. */
    ONE_NODE(InMulti.ON_NODE, "slowlog latency commandlog acl|log memory|purge"),
    EVERYWHERE(
            InMulti.AFTER,
            "config|set config|resetstat function|load function|delete function|flush function|restore acl|setuser acl|deluser"),
    /** Stops a script, and so cannot wait behind it. */
    KILL(InMulti.AFTER, "script|kill function|kill"),
    SCRIPT_CACHE(InMulti.AFTER, "script|load script|exists script|flush"),
    INFO(InMulti.AFTER, "info role"),
    LISTING(InMulti.BESIDE, "scan keys randomkey dbsize"),
    FLUSH(InMulti.BESIDE, "flushall flushdb"),
    LOGIN(InMulti.AFTER, "auth hello select"),
    /** QUIT and RESET. */
    ENDING(InMulti.AT_ONCE, "quit reset"),
    TRANSACTION(InMulti.AT_ONCE, "multi exec discard watch"),
    UNWATCH(InMulti.ON_NODE, "unwatch"),
    REPLICA_WAIT(InMulti.ON_NODE, "wait waitaof"),
    CLIENT(InMulti.AFTER, "client"),
    CLUSTER(InMulti.AFTER, "cluster asking readonly readwrite"),
    SUBSCRIPTION(InMulti.AFTER, "subscribe psubscribe ssubscribe unsubscribe punsubscribe sunsubscribe"),
    PUBSUB(InMulti.AFTER, "pubsub"),
    /** Administration of a real node, or a command whose keys the server does not describe. */
    REFUSED(InMulti.AT_ONCE, "debug clusterscan");

    /** What becomes of the command inside MULTI. */
    public enum InMulti {
        /** It is part of the transaction on the node. */
        ON_NODE,
        /** The proxy runs it once the transaction has run. */
        AFTER,
        /** It sees or changes all keys, so the proxy runs it before the transaction or after, as it was queued. */
        BESIDE,
        /** It is not queued. */
        AT_ONCE
    }

    private static final Map<String, Treatment> BY_NAME = new HashMap<>();
    private static final Set<String> CONTAINERS = new HashSet<>();

    static {
        for (Treatment treatment : values()) {
            for (String name : treatment.names.split(" ", -1)) {
                BY_NAME.put(name, treatment);
                if (name.contains("|")) {
                    CONTAINERS.add(name.substring(0, name.indexOf('|')));
                }
            }
        }
    }

    private final InMulti inMulti;
    private final String names;

    Treatment(InMulti inMulti, String names) {
        this.inMulti = inMulti;
        this.names = names;
    }

    public static Treatment of(CommandSpec spec, Request request) {
        Treatment listed = CONTAINERS.contains(spec.name()) ? BY_NAME.get(spec.name() + "|" + request.word(1)) : null;
        listed = listed != null ? listed : BY_NAME.get(spec.name());
        if (listed != null) {
            return listed;
        }
        if (!spec.keySpecs().isEmpty()) {
            return KEYED;
        }
        boolean module = spec.has("module") || spec.name().contains(".");
        return module && !spec.isOpaque() && !spec.has("admin") ? MODULE : REFUSED;
    }

    public InMulti inMulti() {
        return inMulti;
    }
}
