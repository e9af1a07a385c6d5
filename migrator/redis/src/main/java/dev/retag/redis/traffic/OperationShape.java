package dev.retag.redis.traffic;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.retag.client.names.Key;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Hashes that are equal for operations of one kind: the same command, on names of the same shapes, with equal ids in the
 * same places. An MSET of ten pages and one of a thousand are one kind, and so is the same call for two tenants. It runs
 * on a proxy's loops, so it reads each byte once and builds no text.
 */
final class OperationShape {
    /** Ids after this many different ones are not told apart. */
    private static final int MAX_IDS = 4;

    static final int MAX_KEYS = 32;
    private static final int SHORTEST_HEX_ID = 4;
    private static final int LONGEST_NAME_BEFORE_AN_ID = 12;
    private static final long PRIME = 0x9E3779B97F4A7C15L;

    private final long[] ids = new long[MAX_IDS];
    private int idCount;
    private final long[] signatures;
    private int signatureCount;

    /** Of the kind. */
    long exact;

    /** Of the command, and of the word after each key's tag. Names with words for ids have many kinds, and one of these. */
    long coarse;

    /** The first word after the tag of the name that was read last. */
    private long firstWord;

    OperationShape(String command, List<Key> keys) {
        signatures = new long[Math.min(MAX_KEYS, keys.size())];
        exact = command.hashCode();
        long firstWords = 0;
        for (Key key : keys) {
            long signature = signature(key.bytes());
            if (isNew(signature)) {
                exact = (exact + signature) * PRIME;
                firstWords |= 1L << ((firstWord * PRIME) >>> 58);
            }
        }
        coarse = (firstWords + command.hashCode()) * PRIME;
    }

    /** The operation with one key of each shape, pattern of ids and way of use. */
    static KeyedOperation reduced(KeyedOperation operation) {
        OperationShape reader = new OperationShape("", List.of());
        Set<List<Object>> kinds = new HashSet<>();
        return operation.with(operation.operands().stream()
                .filter(operand -> kinds.add(List.of(
                        reader.signature(operand.key().bytes()),
                        operand.use().tie(),
                        Math.min(MAX_IDS, operand.nested()))))
                .limit(MAX_KEYS)
                .toList());
    }

    /** Equal for tags that differ only in their ids. */
    static long ofTag(Key tag) {
        return new OperationShape("", List.of()).signature(("{" + tag + "}").getBytes(ISO_8859_1));
    }

    private boolean isNew(long signature) {
        for (int i = 0; i < signatureCount; i++) {
            if (signatures[i] == signature) {
                return false;
            }
        }
        if (signatureCount == signatures.length) {
            return false;
        }
        signatures[signatureCount++] = signature;
        return true;
    }

    /** A hash of the name in which each id outside the tag stands as its number, and each id in the tag as nothing. */
    private long signature(byte[] name) {
        long hash = 0;
        boolean inTag = false;
        boolean tagEnded = false;
        firstWord = 0;
        for (int at = 0; at < name.length; ) {
            if (!isAlphanumeric(name[at])) {
                tagEnded |= inTag && name[at] == '}';
                inTag = !tagEnded && (inTag || name[at] == '{');
                hash = 31 * hash + name[at++];
                continue;
            }
            int start = at;
            long word = 0;
            long letters = 0;
            int firstDigit = -1;
            boolean hex = true;
            // The groups of a UUID are one word.
            for (;
                    at < name.length && (isAlphanumeric(name[at]) || (name[at] == '-' && hex && at - start >= 8));
                    at++) {
                int c = name[at];
                if (c >= '0' && c <= '9' && firstDigit < 0) {
                    firstDigit = at;
                    letters = word;
                }
                hex &= c <= '9' || (c | 0x20) <= 'f';
                word = 31 * word + c;
            }
            boolean isId = firstDigit >= 0 || (hex && at - start >= 2 * SHORTEST_HEX_ID);
            // The "order" of order77 tells a family, and the first letters of a token do not.
            boolean named = !hex && firstDigit - start >= SHORTEST_HEX_ID && at - start <= LONGEST_NAME_BEFORE_AN_ID;
            long shape = !isId ? word : named ? letters : 1;
            hash = (hash + shape) * PRIME + (isId && !inTag ? number(word) : 0);
            firstWord = tagEnded && firstWord == 0 ? shape : firstWord;
        }
        return hash;
    }

    private int number(long id) {
        for (int i = 0; i < idCount; i++) {
            if (ids[i] == id) {
                return i;
            }
        }
        if (idCount == MAX_IDS) {
            return MAX_IDS;
        }
        ids[idCount] = id;
        return idCount++;
    }

    private static boolean isAlphanumeric(byte c) {
        return (c >= '0' && c <= '9') || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z');
    }
}
