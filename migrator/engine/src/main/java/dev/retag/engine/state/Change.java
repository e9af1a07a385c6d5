package dev.retag.engine.state;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Changes to a job's state that are made in one step. */
public final class Change {
    private final Map<String, String> set = new LinkedHashMap<>();
    private final List<String> remove = new ArrayList<>();
    private final Map<String, String> expect = new LinkedHashMap<>();
    private String event = "";

    public Change set(Field field, Object value) {
        return put(field.stored(), value);
    }

    public Change set(Field field, String runner, Object value) {
        return put(field.of(runner), value);
    }

    public Change remove(Field field) {
        return delete(field.stored());
    }

    public Change remove(Field field, String runner) {
        return delete(field.of(runner));
    }

    Change set(StageField field, Object value) {
        return put(field.stored(), value);
    }

    Change remove(StageField field) {
        return delete(field.stored());
    }

    Change put(String field, Object value) {
        set.put(field, value.toString());
        remove.remove(field);
        return this;
    }

    Change delete(String field) {
        set.remove(field);
        remove.add(field);
        return this;
    }

    /** Compare-and-set: the change fails unless the stored stage is still this one. */
    public Change expecting(JobState state) {
        Stream.of(StageField.STAGE, StageField.PHASE).forEach(field -> expect.put(field.stored(), state.text(field)));
        return this;
    }

    /** Forgets how far every runner's copy had come. */
    public Change withoutCheckpoints(JobState state) {
        for (Field field : List.of(Field.CHECKPOINT, Field.COPIED)) {
            state.byRunner(field).keySet().forEach(runner -> remove(field, runner));
        }
        return this;
    }

    public Change logging(HistoryEntry entry) {
        event = Json.write(entry);
        return this;
    }

    /** The fields as this change would leave them. */
    public Map<String, String> appliedTo(Map<String, String> fields) {
        Map<String, String> changed = new HashMap<>(fields);
        changed.putAll(set);
        remove.forEach(changed::remove);
        return changed;
    }

    public String toJson() {
        return Json.write(Map.of("expect", expect, "set", set, "remove", remove, "event", event));
    }
}
