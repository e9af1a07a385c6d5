package dev.retag.engine.storednames;

import dev.retag.client.names.Key;
import dev.retag.engine.value.references.NameRewriter;
import dev.retag.engine.value.references.Obstacle;
import dev.retag.engine.value.types.Element;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What an element is to become.
 *
 * @param bytes the new string, member or field; null if only a hash's value changes
 * @param value the new value of a hash's field, or null
 * @param names those that it holds; with an obstacle, the one that it concerns
 */
@SuppressWarnings("ArrayRecordComponent") // never compared or printed
record Edit(
        Element element,
        byte @Nullable [] bytes,
        byte @Nullable [] value,
        List<Key> names,
        @Nullable Obstacle obstacle) {

    /** Null if the element holds no name that changes. */
    static @Nullable Edit of(Element element, NameRewriter rewriter, Predicate<Key> exists) {
        byte[] stored = element.value();
        NameRewriter.Result first = rewriter.rewrite(element.bytes(), exists);
        NameRewriter.Result second = stored == null ? null : rewriter.rewrite(stored, exists);
        NameRewriter.Result worst = first == null || (second != null && second.obstacle() != null) ? second : first;
        if (worst == null) {
            return null;
        }
        Obstacle obstacle = element.fixed() != null ? element.fixed() : worst.obstacle();
        if (obstacle != null) {
            return new Edit(element, null, null, worst.names(), obstacle);
        }
        return new Edit(
                element,
                first == null ? null : first.rewritten(),
                second == null ? null : second.rewritten(),
                first == null || second == null
                        ? worst.names()
                        : Stream.concat(first.names().stream(), second.names().stream())
                                .toList(),
                null);
    }
}
