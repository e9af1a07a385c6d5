package dev.retag.engine.analyze.draft.family;

import dev.retag.client.names.Key;
import java.util.List;

/**
 * The keys of one tag whose names differ only in their ids.
 *
 * @param shape see {@link Shapes}
 * @param ids one for each id in the shape, in order
 * @param tally empty if the family was seen only in traffic
 */
public record Family(String shape, List<Spread> ids, KeyTally tally, Key example) {
    /** Such as {@code {tenant:42}:order:<id>:line:<id>}. */
    public String display(Key tag) {
        return Shapes.display(shape, tag);
    }
}
