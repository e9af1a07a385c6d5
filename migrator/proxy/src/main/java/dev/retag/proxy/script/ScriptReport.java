package dev.retag.proxy.script;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.retag.proxy.resp.Reply;
import dev.retag.proxy.route.Naming;
import dev.retag.redis.split.KeyUse;
import dev.retag.redis.split.Tie;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * What the prelude adds to a reply when the script has used keys of other tags.
 *
 * @param otherKeys as the script named them. For a script with no KEYS, the first is the one whose tag it ran in
 * @param journal empty unless it has put off writes
 * @param reply the script's own
 */
public record ScriptReport(List<KeyUse> otherKeys, List<Reply> journal, Reply reply) {
    private static final byte[] MARK = ("\r\n" + Reply.bulk("retag_report")).getBytes(ISO_8859_1);

    public static boolean isReport(byte[] bytes, int from, int to) {
        return to - from > MARK.length + 2
                && bytes[from] == '*'
                && Arrays.equals(bytes, from + 2, from + 2 + MARK.length, MARK, 0, MARK.length);
    }

    /** It may be only the beginning of a reply. */
    public static boolean isReport(Reply reply) {
        boolean[] found = {false};
        reply.sendTo((bytes, from, to) -> found[0] = isReport(bytes, from, to));
        return found[0];
    }

    public static ScriptReport read(Reply report, int protocol) {
        List<Reply> items = report.items();
        List<Reply> notes = items.get(1).items();
        List<KeyUse> keys = IntStream.range(0, notes.size() / 2)
                .mapToObj(i -> new KeyUse(
                        Naming.key(notes.get(2 * i).text()),
                        notes.get(2 * i + 1).number() == 1 ? Tie.NONE : Tie.REPLY_USED,
                        true))
                .toList();
        return new ScriptReport(keys, items.get(2).items(), items.size() > 3 ? items.get(3) : Reply.nil(protocol));
    }
}
