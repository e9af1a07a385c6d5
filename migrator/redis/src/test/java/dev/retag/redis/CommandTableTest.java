package dev.retag.redis;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import dev.retag.client.names.Key;
import java.util.stream.Collectors;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CommandTableTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            GET a                                   | a
            MSET a 1 b 2                            | a b
            XREAD COUNT 1 STREAMS a b 0 0           | a b
            ZUNIONSTORE d 2 a b WEIGHTS 1 2         | d a b
            ZUNIONSTORE d 9 a b                     | d
            SORT a BY w:*->f GET # GET o:* STORE d  | a d w:* o:*
            SORT a GET store LIMIT 0 1              | a
            JSON.MGET a b $                         | a b
            CMS.MERGE d 2 a b WEIGHTS 1 2           | d a b
            PING                                    | ''
            UNKNOWN a                               | ''
            """)
    void theKeysOfACommandAreFound(String command, String keys) {
        assertThat(Line.TABLE.keysOf(new Line(command)).stream()
                        .map(Key::toString)
                        .collect(Collectors.joining(" ")))
                .isEqualTo(keys);
    }

    @ParameterizedTest
    @CsvSource({"GET a, {}", "'MSET a 1 b 2', '{1, 3}'", "SUNIONSTORE d a b, {1}", "SORT a STORE d, {3}"})
    void operandsThatAreOnlyReadAreToldFromThoseThatAreWritten(String command, String written) {
        Line line = new Line(command);

        assertThat(requireNonNull(Line.TABLE.find(line)).positions(line, KeySpec.Use.WRITE))
                .hasToString(written);
    }
}
