package dev.retag.redis;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import dev.retag.client.names.Key;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CommandTableTest {
    /** As Redis 6.2 describes commands, with no key specifications. */
    private static final CommandTable TABLE = new CommandTable(Tree.of(
            entry("get", "readonly", 1, 1, 1),
            entry("mset", "write", 1, -1, 2),
            entry("sunionstore", "write", 1, -1, 1),
            entry("sort", "movablekeys", 1, 1, 1),
            entry("xread", "movablekeys", 0, 0, 0),
            entry("zunionstore", "movablekeys", 1, 1, 1),
            entry("JSON.MGET", "readonly", 1, 1, 1),
            entry("CMS.MERGE", "write", 1, 1, 1),
            entry("ping", "fast", 0, 0, 0)));

    private record Line(List<String> words) implements CommandWords {
        Line(String text) {
            this(List.of(text.split(" ", -1)));
        }

        @Override
        public int size() {
            return words.size();
        }

        @Override
        public Key argument(int index) {
            return Key.of(words.get(index));
        }

        @Override
        public boolean is(int index, String word) {
            return index < size() && words.get(index).equalsIgnoreCase(word);
        }

        @Override
        public int nameHash() {
            return words.get(0).toLowerCase(Locale.ROOT).hashCode();
        }
    }

    private static Tree entry(String name, String flag, int first, int last, int step) {
        return Tree.of(name, -1, Tree.of(flag), first, last, step);
    }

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
        assertThat(TABLE.keysOf(new Line(command)).stream().map(Key::toString).collect(Collectors.joining(" ")))
                .isEqualTo(keys);
    }

    @ParameterizedTest
    @CsvSource({"GET a, {}", "'MSET a 1 b 2', '{1, 3}'", "SUNIONSTORE d a b, {1}", "SORT a STORE d, {3}"})
    void operandsThatAreOnlyReadAreToldFromThoseThatAreWritten(String command, String written) {
        Line line = new Line(command);

        assertThat(requireNonNull(TABLE.find(line)).positions(line, KeySpec.Use.WRITE))
                .hasToString(written);
    }
}
