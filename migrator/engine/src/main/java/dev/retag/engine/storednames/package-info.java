/** Finds the keys whose values hold names that change, and rewrites those names in place. */
@NullMarked
package dev.retag.engine.storednames;

import org.jspecify.annotations.NullMarked;
