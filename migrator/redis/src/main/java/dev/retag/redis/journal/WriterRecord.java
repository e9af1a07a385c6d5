package dev.retag.redis.journal;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.security.GeneralSecurityException;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.jspecify.annotations.Nullable;

/**
 * What a proxy publishes about its entries. Whoever finishes an entry does so with its own rights, and applications'
 * users can write to the journal. So an entry counts only if its writer has signed it, and has not called it closed.
 * Version 1 is the words: 1, the secret, the time, the next number, the count of operations, and the open numbers.
 *
 * @param atMs by its own clock; it differs in every record
 * @param next every lower number that is not in {@code open} has landed whole, or was never written
 * @param operations how many it has split
 */
public record WriterRecord(String secret, long atMs, long next, long operations, Set<Long> open) {
    private static final String ALGORITHM = "HmacSHA256";
    private static final int SIGNATURE_BYTES = 12;

    /** Stands for commands that a script will work out. */
    public static final String ANY_COMMANDS = "";

    static @Nullable WriterRecord read(String text) {
        try {
            List<String> words = CountedWords.read(text);
            return words.size() < 5 || !words.get(0).equals("1")
                    ? null
                    : new WriterRecord(
                            words.get(1),
                            Long.parseLong(words.get(2)),
                            Long.parseLong(words.get(3)),
                            Long.parseLong(words.get(4)),
                            words.stream().skip(5).map(Long::valueOf).collect(Collectors.toSet()));
        } catch (IllegalArgumentException e) {
            return null;
        }
    }

    String text() {
        return CountedWords.write(Stream.concat(Stream.of(1, secret, atMs, next, operations), open.stream())
                .map(String::valueOf)
                .toList());
    }

    boolean hasClosed(Header header) {
        return header.number() < next && !open.contains(header.number());
    }

    boolean hasSigned(Entry entry) {
        Mac signer = signer(secret);
        return Stream.of(Deferred.write(entry.commands()), ANY_COMMANDS)
                .anyMatch(commands -> sign(signer, entry.header().id(), commands)
                        .equals(entry.header().signature()));
    }

    public static Mac signer(String secret) {
        try {
            Mac signer = Mac.getInstance(ALGORITHM);
            signer.init(new SecretKeySpec(secret.getBytes(ISO_8859_1), ALGORITHM));
            return signer;
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("Every Java platform has " + ALGORITHM, e);
        }
    }

    public static String sign(Mac signer, String id, String commands) {
        signer.update((id + " ").getBytes(ISO_8859_1));
        return HexFormat.of().formatHex(signer.doFinal(commands.getBytes(ISO_8859_1)), 0, SIGNATURE_BYTES);
    }
}
