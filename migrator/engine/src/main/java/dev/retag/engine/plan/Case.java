package dev.retag.engine.plan;

import dev.retag.client.names.Key;
import dev.retag.client.names.KeyShape;
import dev.retag.client.names.Mapping;

/**
 * One instance of a finding, which a plan can accept by itself.
 *
 * @param name what {@code accept} must say, such as {@code KEYS {t}:order:<id>:*}; empty if only the whole code will do
 * @param example one real occurrence, as escaped text
 * @param count how often it was seen
 */
public record Case(String name, String example, long count) {
    /** A stored reference, whose case is the shapes of both names. */
    public static Case reference(Mapping mapping, Key holder, Key name) {
        String remark = mapping.forward(name) == null ? ", a name from before an earlier job" : "";
        return new Case(
                KeyShape.of(holder, mapping) + " holds " + KeyShape.of(name, mapping),
                holder + " holds " + name + remark,
                1);
    }
}
