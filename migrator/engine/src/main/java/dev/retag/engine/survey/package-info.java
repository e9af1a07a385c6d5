/** One scan of the keys, and what follows from it: sizes, the forecast and the waves. It writes nothing. */
@NullMarked
package dev.retag.engine.survey;

import org.jspecify.annotations.NullMarked;
