package dev.retag.engine.redis.wire;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.retag.client.names.Key;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class RespParserTest {
    @SuppressWarnings("StringConcatToTextBlock") // One literal for each reply.
    private static final String WIRE =
            "+OK\r\n" + ":-9223372036854775807\r\n" + "$0\r\n\r\n" + "$-1\r\n" + "*-1\r\n" + "*0\r\n" + "_\r\n"
                    + "$8\r\n\r\n$1\r\n\0*\r\n"
                    + "*3\r\n*2\r\n:1\r\n*0\r\n-WRONGTYPE inside EXEC\r\n$1\r\nx\r\n"
                    + ">2\r\n$10\r\ninvalidate\r\n*1\r\n$1\r\nk\r\n"
                    + "%1\r\n+proto\r\n~2\r\n,1.5\r\n#t\r\n";

    private static final List<String> REPLIES = List.of(
            "OK",
            "-9223372036854775807",
            "",
            "nil",
            "nil",
            "[]",
            "nil",
            "\r\n$1\r\n\0*",
            "[[1, []], error WRONGTYPE inside EXEC, x]",
            "push [invalidate, [k]]",
            "[proto, [1.5, t]]");

    private final List<String> replies = new ArrayList<>();
    private final RespParser parser = new RespParser((reply, push) -> replies.add((push ? "push " : "") + show(reply)));

    @Test
    void theRepliesAreTheSameWhereverTheInputIsCut() {
        for (int cut = 0; cut <= WIRE.length(); cut++) {
            replies.clear();
            feed(WIRE.substring(0, cut));
            feed(WIRE.substring(cut));
            assertThat(replies).as("cut at %d", cut).isEqualTo(REPLIES);
        }
    }

    @Test
    void theRepliesAreTheSameInPiecesOfAnySize() {
        for (int seed = 0; seed < 500; seed++) {
            Random random = new Random(seed);
            replies.clear();
            for (int from = 0, to; from < WIRE.length(); from = to) {
                to = Math.min(WIRE.length(), from + 1 + random.nextInt(1 + seed % 20));
                feed(WIRE.substring(from, to));
            }
            assertThat(replies).as("seed %d", seed).isEqualTo(REPLIES);
        }
    }

    @Test
    void aCommandsWireFormReadsBackAsItsWords() {
        byte[] wire = Command.of("SET", Key.of("k"), "v".repeat(1000), -5, "").encode();

        parser.feed(wire, wire.length);

        assertThat(replies).containsExactly("[SET, k, " + "v".repeat(1000) + ", -5, ]");
    }

    @Test
    void aStringTooLongToHoldIsSkippedAndTheNextReplyIsStillRead() {
        byte[] megabyte = new byte[1 << 20];
        feed("$" + 65 * megabyte.length + "\r\n");
        IntStream.range(0, 65).forEach(i -> parser.feed(megabyte, megabyte.length));
        feed("\r\n:7\r\n");

        assertThat(replies).hasSize(2).endsWith("7").first().asString().startsWith("error TOOLONG");
    }

    @Test
    void anErrorLosesTheArgumentsThatTheServerQuoted() {
        feed("-ERR unknown command 'AUTH', with args beginning with: 'secret'\r\n");

        assertThat(replies).containsExactly("error ERR unknown command 'AUTH'");
    }

    @Test
    void anotherProtocolIsRejected() {
        assertThatThrownBy(() -> feed("HTTP/1.1 400 Bad Request\r\n"))
                .hasMessageContaining("not in the Redis protocol");
    }

    /** The buffer is longer than the input, as a connection's is. */
    private void feed(String input) {
        parser.feed((input + "\r\nstale").getBytes(UTF_8), input.length());
    }

    private static String show(ServerReply reply) {
        if (reply.isList()) {
            return reply.items().stream().map(RespParserTest::show).toList().toString();
        }
        if (reply.isError()) {
            return "error " + reply.error();
        }
        return reply.isNil() ? "nil" : reply.text();
    }
}
