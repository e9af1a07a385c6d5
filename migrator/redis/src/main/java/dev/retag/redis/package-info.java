/** What the engine and the proxy both know of Redis: a command's keys, glob patterns and the slot map. No I/O. */
@NullMarked
package dev.retag.redis;

import org.jspecify.annotations.NullMarked;
