package dev.retag.it.plan;

import com.fasterxml.jackson.databind.JsonNode;
import dev.retag.it.lab.Outcome;
import java.util.List;
import java.util.stream.StreamSupport;

final class Reports {
    private Reports() {}

    static List<JsonNode> items(JsonNode array) {
        return StreamSupport.stream(array.spliterator(), false).toList();
    }

    static List<String> texts(JsonNode array) {
        return items(array).stream().map(JsonNode::asText).toList();
    }

    static JsonNode finding(Outcome outcome, String code) {
        return items(outcome.json().required("findings")).stream()
                .filter(finding -> finding.required("code").asText().equals(code))
                .findFirst()
                .orElseThrow(() -> new AssertionError("No " + code + " among " + outcome.findings()));
    }
}
