package dev.retag.engine.analyze.draft;

import dev.retag.client.names.Key;
import dev.retag.client.names.KeyShape;
import dev.retag.engine.check.traffic.KeyGroup;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** One example of each kind of built name, pattern, MGET and DEL that an analysis saw, to try a draft against. Its size is bounded. */
public final class SeenTraffic {
    private static final int MAX_KINDS = 5000;
    private static final int MAX_KEYS = 32;
    private static final int LONGEST_KIND = 4096;

    private final Map<String, KeyGroup> kinds = new LinkedHashMap<>();

    public void add(KeyGroup group) {
        if (kinds.size() == MAX_KINDS
                || (group.isUse() && (group.keys().size() < 2 || !KeyGroup.isSplitByProxy(group.command())))) {
            return;
        }
        List<Key> keys = group.keys().stream().limit(MAX_KEYS).toList();
        String kind =
                group.kind() + group.command() + keys.stream().map(KeyShape::of).toList();
        if (kind.length() <= LONGEST_KIND) {
            kinds.putIfAbsent(kind, new KeyGroup(group.kind(), group.command(), keys, group.commands(), group.calls()));
        }
    }

    public List<KeyGroup> groups() {
        return List.copyOf(kinds.values());
    }
}
