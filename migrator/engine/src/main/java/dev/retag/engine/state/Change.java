package dev.retag.engine.state;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Changes to a job's state that are made in one step. */
public final class Change {
    private final Map<String, String> set = new LinkedHashMap<>();
    private final List<String> remove = new ArrayList<>();
    private String event = "";

    public Change set(Field field, Object value) {
        set.put(field.stored(), value.toString());
        return this;
    }

    public Change set(Field field, String runner, Object value) {
        set.put(field.of(runner), value.toString());
        remove.remove(field.of(runner));
        return this;
    }

    public Change remove(Field field) {
        remove.add(field.stored());
        return this;
    }

    public Change remove(Field field, String runner) {
        remove.add(field.of(runner));
        return this;
    }

    public Change phase(Phase from, Phase to) {
        if (!from.leadsTo(to)) {
            throw new IllegalStateException("A job cannot go from " + from + " to " + to);
        }
        return set(Field.PHASE, to);
    }

    /** Forgets how far every runner's copy had come. */
    public Change withoutCheckpoints(JobState state) {
        for (Field field : List.of(Field.CHECKPOINT, Field.COPIED)) {
            state.byRunner(field).keySet().forEach(runner -> remove(field, runner));
        }
        return this;
    }

    public Change event(String who, String what, String detail) {
        event = Json.write(Event.now(who, what, detail));
        return this;
    }

    String toJson() {
        return Json.write(Map.of("set", set, "remove", remove, "event", event));
    }
}
