package dev.retag.engine.copy;

import dev.retag.client.names.Key;

/** The two names of one key. */
public record Pair(Key oldName, Key newName) {}
