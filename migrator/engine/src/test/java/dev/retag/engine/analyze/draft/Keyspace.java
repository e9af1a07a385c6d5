package dev.retag.engine.analyze.draft;

import dev.retag.client.names.Key;
import dev.retag.engine.analyze.draft.family.Shapes;
import dev.retag.engine.redis.cluster.KeyStats;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.stream.Stream;

/** Names in the tag {t}, written as {@link Key#parse} reads them, and handed over in no order, as SCAN would. */
final class Keyspace {
    static final Key TAG = Key.of("t");

    final List<Key> keys = new ArrayList<>();

    Keyspace with(String... names) {
        Stream.of(names).map(Key::parse).forEach(keys::add);
        return this;
    }

    Keyspace with(int count, IntFunction<String> name) {
        for (int n = 0; n < count; n++) {
            with(name.apply(n));
        }
        return this;
    }

    TagProfile profile() {
        Collections.shuffle(keys, new Random(1));
        TagProfile profile = new TagProfile(TAG, true);
        keys.forEach(key -> profile.add(key, new KeyStats("string", 100, false)));
        profile.settle();
        return profile;
    }

    /** The number of keys in each family. */
    Map<String, Long> families() {
        Map<String, Long> families = new LinkedHashMap<>();
        profile()
                .families()
                .forEach(family -> families.put(
                        Shapes.display(family.shape(), TAG), family.tally().keys()));
        return families;
    }

    /** A different word of letters alone for each number. */
    static String word(int number) {
        StringBuilder word = new StringBuilder("u");
        Integer.toString(number).chars().forEach(digit -> word.append((char) (digit - '0' + 'k')));
        return word.toString();
    }
}
