/** The switch of the live names, in either direction. */
@NullMarked
package dev.retag.engine.cutover;

import org.jspecify.annotations.NullMarked;
