/** Reads a Lua script far enough to tell which keys it uses, and what it does with each reply. */
@NullMarked
package dev.retag.redis.lua;

import org.jspecify.annotations.NullMarked;
