package dev.retag.engine.survey;

import dev.retag.engine.plan.FindingCode;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/** How often something was seen, with the first few cases. */
public final class Examples {
    private final List<String> examples = new ArrayList<>();
    private long count;

    public void add(Supplier<String> example) {
        count++;
        illustrate(example);
    }

    public void addAll(Examples other) {
        count += other.count;
        other.examples.forEach(example -> illustrate(() -> example));
    }

    /** An example that is not counted, because no such key exists yet. */
    public void illustrate(Supplier<String> example) {
        if (examples.size() < FindingCode.EXAMPLES) {
            examples.add(example.get());
        }
    }

    public boolean isEmpty() {
        return examples.isEmpty();
    }

    public long count() {
        return count;
    }

    public List<String> examples() {
        return List.copyOf(examples);
    }
}
