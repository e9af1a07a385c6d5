package dev.retag.engine.bigkey;

import dev.retag.engine.keyspace.NamePair;

/**
 * A big key that a hold would have to copy whole.
 *
 * @param ms how long that would take
 * @param reason why it has no shadow, as a clause
 */
public record WholeCopy(NamePair pair, long ms, String reason) {}
