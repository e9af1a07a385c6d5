/** How retag learns of writes: CLIENT TRACKING, MONITOR and INFO commandstats. */
@NullMarked
package dev.retag.engine.redis.feed;

import org.jspecify.annotations.NullMarked;
