package dev.retag.client.names;

import com.grack.nanojson.JsonParser;
import com.grack.nanojson.JsonParserException;
import com.grack.nanojson.JsonStringWriter;
import com.grack.nanojson.JsonWriter;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A mapping as the gate stores it: {@code {"keep":["..."],"rules":[{"from":"...","to":"..."}]}}. */
final class MappingJson {
    private MappingJson() {}

    static String write(Mapping mapping) {
        JsonStringWriter json =
                JsonWriter.string().object().array("keep", mapping.keep()).array("rules");
        for (Rule rule : mapping.rules()) {
            json.object().value("from", rule.from()).value("to", rule.to()).end();
        }
        return json.end().end().done();
    }

    static Mapping read(String text) {
        Map<String, Object> plan;
        try {
            plan = JsonParser.object().from(text);
        } catch (JsonParserException e) {
            throw fault("it is not a JSON object");
        }
        List<?> keep = plan.get("keep") == null ? List.of() : list(plan, "keep");
        return Mapping.of(
                keep.stream().map(MappingJson::pattern).toList(),
                list(plan, "rules").stream().map(MappingJson::rule).toList());
    }

    private static List<?> list(Map<String, Object> plan, String field) {
        if (plan.get(field) instanceof List<?> items) {
            return items;
        }
        throw fault("\"" + field + "\" is not a list");
    }

    private static Rule rule(@Nullable Object json) {
        if (json instanceof Map<?, ?> rule) {
            return new Rule(pattern(rule.get("from")), pattern(rule.get("to")));
        }
        throw fault("a rule is not an object");
    }

    private static String pattern(@Nullable Object json) {
        if (json instanceof String pattern) {
            return pattern;
        }
        throw fault("a pattern is missing or is not a string");
    }

    private static IllegalArgumentException fault(String cause) {
        return new IllegalArgumentException("The stored plan cannot be read: " + cause + ".");
    }
}
