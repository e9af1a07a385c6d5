/** Keeps the idle names equal to the live ones, from a change feed. */
@NullMarked
package dev.retag.engine.sync;

import org.jspecify.annotations.NullMarked;
