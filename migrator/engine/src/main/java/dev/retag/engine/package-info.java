/** What every part of the engine shares: how work ends, is stopped and is watched. */
@NullMarked
package dev.retag.engine;

import org.jspecify.annotations.NullMarked;
