package dev.retag.redis;

import dev.retag.client.names.Key;

/** A command's name and arguments, from a client or from MONITOR. The name is at index 0. */
public interface CommandWords {
    int size();

    Key argument(int index);

    /** Whether there is such an argument, and it is this lower-case word in any case. */
    boolean is(int index, String word);

    /** The argument as a number from 0 up, or -1. */
    default long count(int index) {
        byte[] digits = index < size() ? argument(index).bytes() : new byte[0];
        if (digits.length == 0 || digits.length > 18) {
            return -1;
        }
        long value = 0;
        for (byte digit : digits) {
            if (digit < '0' || digit > '9') {
                return -1;
            }
            value = value * 10 + digit - '0';
        }
        return value;
    }

    /** The {@link String#hashCode} of the command's name in lower case. */
    int nameHash();
}
