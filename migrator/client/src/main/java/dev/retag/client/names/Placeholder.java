package dev.retag.client.names;

/**
 * One pair of angle brackets in a pattern.
 *
 * @param part which of the parts captured by {@code from} this is, from 0
 * @param any whether the part is a {@code <name*>}
 * @param modulus the N of {@code <name%N>}, or 0 where the part stands whole
 */
record Placeholder(String name, int part, boolean any, int modulus) {
    boolean isBucket() {
        return modulus > 0;
    }

    /** Whether the text in this place may be empty or hold a colon. */
    boolean spansColons() {
        return any && !isBucket();
    }

    /** The bucket of this part, given the start and end of each part in {@code spans}. */
    int bucket(byte[] name, int[] spans) {
        return Slots.crc16(name, spans[2 * part], spans[2 * part + 1]) % modulus;
    }
}
