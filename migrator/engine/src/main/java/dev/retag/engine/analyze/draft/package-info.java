/** Sorts a tag's keys into families, and drafts the finest plan that its operations and libraries allow. */
@NullMarked
package dev.retag.engine.analyze.draft;

import org.jspecify.annotations.NullMarked;
