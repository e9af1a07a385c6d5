package dev.retag.proxy.resp;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Seeded fuzzing of both readers. */
class FrameReaderTest {
    private static final int LIMIT = 4096;
    private static final String NOISE = "*$%~>|=!+-:_,#(\r\n\r\n0123456789 \"'\\x\u00ff\0";

    private final Random random = new Random(14);
    private final List<List<String>> requests = new ArrayList<>();
    private final List<String> replies = new ArrayList<>();

    private RequestReader requestReader() {
        return new RequestReader(LIMIT, request -> requests.add(request.words()));
    }

    private ReplyReader replyReader() {
        return new ReplyReader(LIMIT, (bytes, from, to) -> replies.add(new String(bytes, from, to - from, ISO_8859_1)));
    }

    @Test
    void commandsSurviveAnyDivisionIntoReads() {
        for (int round = 0; round < 2000; round++) {
            List<List<String>> sent =
                    Stream.generate(this::words).limit(1 + random.nextInt(5)).toList();
            RequestReader reader = requestReader();
            requests.clear();
            feed(reader, sent.stream().map(FrameReaderTest::frame).collect(Collectors.joining()));
            assertThat(requests).isEqualTo(sent);
            assertThat(reader.buffered()).isZero();
        }
    }

    @Test
    void damagedInputIsRefusedOrElseWasExactlyTheCommandsThatCameOut() {
        int refused = 0;
        for (int round = 0; round < 30_000; round++) {
            String input = damage(frame(words()));
            requests.clear();
            try {
                feed(requestReader(), input);
            } catch (ProtocolException e) {
                refused++;
            }
            if (input.matches("(?s)\\*[1-9].*") && !requests.isEmpty()) {
                assertThat(input).startsWith(frame(requests.get(0)));
            }
        }
        assertThat(refused).isBetween(10_000, 29_000);
    }

    @Test
    void repliesOfEveryTypeSurviveAnyDivisionIntoReads() {
        for (int round = 0; round < 2000; round++) {
            List<String> sent =
                    Stream.generate(() -> value(3)).limit(1 + random.nextInt(5)).toList();
            replies.clear();
            feed(replyReader(), String.join("", sent));
            assertThat(replies).isEqualTo(sent);
            byte[] array = ("*" + sent.size() + "\r\n" + String.join("", sent)).getBytes(ISO_8859_1);
            assertThat(Reply.copyOf(array, 0, array.length).items())
                    .map(Reply::toString)
                    .isEqualTo(sent);
        }
    }

    @Test
    void damagedRepliesRaiseNothingButAProtocolError() {
        int refused = 0;
        for (int round = 0; round < 30_000; round++) {
            try {
                feed(replyReader(), damage(value(3)));
            } catch (ProtocolException e) {
                refused++;
            }
        }
        assertThat(refused).isGreaterThan(5000);
    }

    @Test
    void aReplyPastTheLimitIsSkippedWithoutBeingKeptAndTheNextIsInStep() {
        ReplyReader reader = replyReader();
        String large = "*2\r\n$100000\r\n" + "x".repeat(100_000) + "\r\n*5000\r\n" + ":1\r\n".repeat(5000);
        feed(reader, large.substring(0, 110_000));
        assertThat(reader.buffered()).isLessThan(LIMIT);
        feed(reader, large.substring(110_000) + "+OK\r\n");
        assertThat(replies).hasSize(2).endsWith("+OK\r\n");
        assertThat(replies.get(0)).startsWith("-TOOLARGE").contains("more than 4096 bytes");
    }

    @Test
    void nestingCostsNoStack() {
        String deep = "*1\r\n".repeat(200_000) + ":1\r\n";
        feed(
                new ReplyReader(
                        1 << 20,
                        (bytes, from, to) -> replies.add(
                                Reply.copyOf(bytes, from, to).items().get(0).toString())),
                deep);
        assertThat(replies).containsExactly(deep.substring(4));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "*1\r\n$5000\r\n",
                "*1048577\r\n",
                "*1\r\n*1\r\n",
                "*1\r\n$01\r\na\r\n",
                "*1\r\n$-1\r\n",
                "*99999999999999999999",
                "*1\r\n$1\r\nab\r\n",
                "GET \"a\r\n",
                "POST / HTTP/1.1\r\n"
            })
    void isRefusedAtOnce(String input) {
        assertThatThrownBy(() -> feed(requestReader(), input)).isInstanceOf(ProtocolException.class);
    }

    @Test
    void inlineCommandsTakeQuotesAndEscapes() {
        feed(requestReader(), "PING\r\n\r\nSET  'a b' \"\\xff\\n\u00e9\"\n");
        assertThat(requests).containsExactly(List.of("PING"), List.of("SET", "a b", "\u00ff\n\u00e9"));
    }

    private void feed(FrameReader reader, String input) {
        byte[] bytes = input.getBytes(ISO_8859_1);
        int most = 1 + random.nextInt(random.nextBoolean() ? 4 : 400);
        for (int at = 0, length; at < bytes.length; at += length) {
            length = Math.min(bytes.length - at, 1 + random.nextInt(most));
            // The array is longer than the read, as the event loop's is.
            reader.feed(Arrays.copyOfRange(bytes, at, at + length + 8), length);
        }
    }

    private String noise(int most) {
        return random.ints(random.nextInt(most), 0, NOISE.length())
                .mapToObj(i -> "" + NOISE.charAt(i))
                .collect(Collectors.joining());
    }

    private List<String> words() {
        return Stream.generate(() -> noise(12))
                .limit(1 + random.nextInt(random.nextInt(20) == 0 ? 150 : 5))
                .toList();
    }

    private static String frame(List<String> words) {
        return words.stream()
                .map(word -> "$" + word.length() + "\r\n" + word + "\r\n")
                .collect(Collectors.joining("", "*" + words.size() + "\r\n", ""));
    }

    private String damage(String input) {
        int at = random.nextInt(input.length());
        return input.substring(0, at) + noise(4) + input.substring(Math.min(input.length(), at + random.nextInt(3)));
    }

    private String value(int depth) {
        String text = noise(10);
        int size = random.nextInt(3);
        IntFunction<String> children =
                count -> Stream.generate(() -> value(depth - 1)).limit(count).collect(Collectors.joining());
        return switch (random.nextInt(depth == 0 ? 2 : 5)) {
            case 0 ->
                List.of("+OK", "-ERR no", ":-7", "_", ",1.5", "#t", "(123", "$-1", "*-1")
                                .get(random.nextInt(9)) + "\r\n";
            case 1 -> "$=!".charAt(random.nextInt(3)) + Integer.toString(text.length()) + "\r\n" + text + "\r\n";
            case 2 -> "*~>".charAt(random.nextInt(3)) + Integer.toString(size) + "\r\n" + children.apply(size);
            case 3 -> "%" + size + "\r\n" + children.apply(2 * size);
            default -> "|" + size + "\r\n" + children.apply(2 * size + 1);
        };
    }
}
