package dev.retag.engine.value;

/** The type of a value. Receipts store the ordinal, so new kinds go at the end. */
enum Kind {
    OPAQUE,
    STRING,
    LIST,
    SET,
    SORTED_SET,
    HASH,
    STREAM
}
