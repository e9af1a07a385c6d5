/** What an application does, counted in bounded memory from a proxy or from MONITOR, and its stored form. */
@NullMarked
package dev.retag.redis.traffic;

import org.jspecify.annotations.NullMarked;
