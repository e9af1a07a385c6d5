package dev.retag.it.lab;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.util.List;

/** How one retag command ended. */
public record Outcome(List<String> arguments, int exit, String out, String err) {
    private static final ObjectMapper JSON = new ObjectMapper().enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);

    public Outcome expectExit(Integer... allowed) {
        assertThat(exit)
                .as("the exit code of %s, which said:%n%s", arguments, said())
                .isIn((Object[]) allowed);
        return this;
    }

    public String said() {
        return out + err;
    }

    /** Standard output, which must be one JSON value. */
    public JsonNode json() {
        try {
            return JSON.readTree(out);
        } catch (JsonProcessingException e) {
            throw new AssertionError("Standard output is not one JSON value:\n" + out, e);
        }
    }

    public String text(String field) {
        return json().required(field).asText();
    }

    public long number(String field) {
        return json().required(field).asLong();
    }

    /** The codes of the report's findings. */
    public List<String> findings() {
        return json().path("findings").findValuesAsText("code");
    }
}
