package dev.retag.redis.traffic;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.retag.client.names.Key;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One kind of operation with several keys.
 *
 * @param example with a few of one call's keys
 * @param callsByTag for the first tags that it ran on
 * @param onMoreTags whether it ran on other tags of the same form too
 * @param clients a few of the hosts that sent it
 */
public record SeenOperation(
        KeyedOperation example, Map<Key, Long> callsByTag, boolean onMoreTags, Set<String> clients, long lastSeenMs) {
    public SeenOperation {
        callsByTag = Map.copyOf(callsByTag);
        clients = Set.copyOf(clients);
    }

    /** The example as it would read for this tag; null if it is not known to run on that tag. */
    public @Nullable KeyedOperation on(Key tag) {
        Key own = example.operands().get(0).key().tag();
        if (own == null
                || !(callsByTag.containsKey(tag)
                        || (onMoreTags && OperationShape.ofTag(own) == OperationShape.ofTag(tag)))) {
            return null;
        }
        String from = braced(own);
        String to = braced(tag);
        return example.renamed(key ->
                Key.of(new String(key.bytes(), ISO_8859_1).replace(from, to).getBytes(ISO_8859_1)));
    }

    private static String braced(Key tag) {
        return "{" + new String(tag.bytes(), ISO_8859_1) + "}";
    }
}
