/** The families of names in one tag: their shapes, and the keys that each has. */
@NullMarked
package dev.retag.engine.analyze.draft.family;

import org.jspecify.annotations.NullMarked;
