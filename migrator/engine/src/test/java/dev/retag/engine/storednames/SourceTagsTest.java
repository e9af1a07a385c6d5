package dev.retag.engine.storednames;

import static org.assertj.core.api.Assertions.assertThat;

import dev.retag.client.names.Key;
import dev.retag.engine.plan.Plans;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class SourceTagsTest {
    @Test
    void aKeyIsInASourceTagOnlyIfItsOwnTagMatches() {
        SourceTags tags = new SourceTags(Plans.of(
                        "{tenant:<t>}:order:<id> -> {tenant:<t>:<id>}", "x:\\x7bbull\\x7d:<q> -> {<q>}", "a<b> -> b<b>")
                .mapping());

        assertThat(Stream.of("{tenant:1}:x", "lock:{tenant:2}", "{bull}", "{tenant:1:7}", "{a}{bull}", "ab")
                        .filter(name -> tags.contain(Key.of(name))))
                .containsExactly("{tenant:1}:x", "lock:{tenant:2}", "{bull}");
    }
}
