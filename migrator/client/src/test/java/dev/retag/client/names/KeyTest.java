package dev.retag.client.names;

import static org.assertj.core.api.Assertions.assertThat;

import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class KeyTest {
    @ParameterizedTest
    @CsvSource({"{user:1}:profile,user:1", "a}b{c},c", "{{a}},{a", "a{b}{c},b", "{}a{b},", "a{b,", "plain,"})
    void theTagIsWhatStandsInTheFirstBracesIfAnything(String name, String tag) {
        Key key = Key.of(name);
        byte[] hashed = Key.of(tag == null ? name : tag).bytes();

        assertThat(key.tag()).isEqualTo(tag == null ? null : Key.of(tag));
        assertThat(key.slot()).isEqualTo(Slots.crc16(hashed, 0, hashed.length) % Slots.COUNT);
    }

    @Test
    void theChecksumIsRedisClustersOwn() {
        assertThat(Slots.crc16(Key.of("123456789").bytes(), 0, 9)).isEqualTo(0x31C3);
        assertThat(Key.of("{tenant:42}:order:77").slot()).isEqualTo(10956);
    }

    @Test
    void aNamePrintsAsRedisCliPrintsIt() {
        Key key = Key.of(new byte[] {'a', ' ', '"', '\\', '\n', '\t', 0, 0x1b, 0x7f, (byte) 0xff});

        assertThat(key).hasToString("a \\\"\\\\\\n\\t\\x00\\x1b\\x7f\\xff");
    }

    @Test
    void plainTextParsesAsItself() {
        assertThat(Key.parse("café \\q \\x4")).isEqualTo(Key.of("café \\q \\x4"));
    }

    @Test
    void namesSortByUnsignedBytes() {
        assertThat(Key.parse("\\xff")).isGreaterThan(Key.of("z"));
    }

    @Property(seed = "1", tries = 300)
    void everyNameSurvivesPrintingAndParsing(@ForAll byte[] name) {
        String printed = Key.of(name).toString();

        assertThat(printed).matches("[ -~]*");
        assertThat(Key.parse(printed).bytes()).isEqualTo(name);
    }
}
