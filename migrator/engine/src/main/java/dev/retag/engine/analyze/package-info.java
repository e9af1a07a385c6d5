/** Finds what makes a cluster uneven, and drafts a plan for it. Reads names and sizes, never values. */
@NullMarked
package dev.retag.engine.analyze;

import org.jspecify.annotations.NullMarked;
