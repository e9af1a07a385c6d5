package dev.retag.client.names;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;

/** A mapping as the gate stores it: {@code {"keep":["..."],"rules":[{"from":"...","to":"..."}]}}. */
final class MappingJson {
    private static final JsonFactory JSON = new JsonFactory();

    private MappingJson() {}

    static String write(Mapping mapping) {
        StringWriter text = new StringWriter();
        try (JsonGenerator json = JSON.createGenerator(text)) {
            json.writeStartObject();
            json.writeArrayFieldStart("keep");
            for (String pattern : mapping.keep()) {
                json.writeString(pattern);
            }
            json.writeEndArray();
            json.writeArrayFieldStart("rules");
            for (Rule rule : mapping.rules()) {
                json.writeStartObject();
                json.writeStringField("from", rule.from());
                json.writeStringField("to", rule.to());
                json.writeEndObject();
            }
            json.writeEndArray();
            json.writeEndObject();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return text.toString();
    }

    static Mapping read(String text) {
        List<String> keep = new ArrayList<>();
        List<Rule> rules = null;
        try (JsonParser json = JSON.createParser(text)) {
            expect(json.nextToken() == JsonToken.START_OBJECT, "it is not an object");
            while (json.nextToken() == JsonToken.FIELD_NAME) {
                String field = json.currentName();
                JsonToken value = json.nextToken();
                if (field.equals("keep") && value != JsonToken.VALUE_NULL) {
                    expect(value == JsonToken.START_ARRAY, "\"keep\" is not a list");
                    while (json.nextToken() != JsonToken.END_ARRAY) {
                        keep.add(pattern(json));
                    }
                } else if (field.equals("rules")) {
                    expect(value == JsonToken.START_ARRAY, "\"rules\" is not a list");
                    rules = new ArrayList<>();
                    while (json.nextToken() != JsonToken.END_ARRAY) {
                        rules.add(rule(json));
                    }
                } else {
                    json.skipChildren();
                }
            }
        } catch (IOException e) {
            throw new IllegalArgumentException("The stored plan cannot be read: it is not valid JSON.", e);
        }
        if (rules == null) {
            throw fault("it has no \"rules\"");
        }
        return Mapping.of(keep, rules);
    }

    private static Rule rule(JsonParser json) throws IOException {
        expect(json.currentToken() == JsonToken.START_OBJECT, "a rule is not an object");
        String from = null;
        String to = null;
        while (json.nextToken() == JsonToken.FIELD_NAME) {
            String field = json.currentName();
            json.nextToken();
            switch (field) {
                case "from" -> from = pattern(json);
                case "to" -> to = pattern(json);
                default -> json.skipChildren();
            }
        }
        if (from == null || to == null) {
            throw fault("a rule lacks \"from\" or \"to\"");
        }
        return new Rule(from, to);
    }

    private static String pattern(JsonParser json) throws IOException {
        expect(json.currentToken() == JsonToken.VALUE_STRING, "a pattern is not a string");
        return json.getText();
    }

    private static void expect(boolean condition, String otherwise) {
        if (!condition) {
            throw fault(otherwise);
        }
    }

    private static IllegalArgumentException fault(String cause) {
        return new IllegalArgumentException("The stored plan cannot be read: " + cause + ".");
    }
}
