/** Reads both names of keys, decides, and writes: the copy, its repair, verification and deletion. */
@NullMarked
package dev.retag.engine.copy;

import org.jspecify.annotations.NullMarked;
