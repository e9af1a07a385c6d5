/** A cluster as a whole: its topology, routing, scans, replicas and rights. */
@NullMarked
package dev.retag.engine.redis.cluster;

import org.jspecify.annotations.NullMarked;
