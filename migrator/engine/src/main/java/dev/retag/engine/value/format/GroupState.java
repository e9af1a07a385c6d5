package dev.retag.engine.value.format;

/** How far a stream's consumer groups are in use, which decides what can change it with no invalidation. */
public enum GroupState {
    NO_GROUP,
    NOTHING_PENDING,
    PENDING_ENTRIES
}
