/** How fast the work may go: the operator's limits, the automatic pace and the memory guard. */
@NullMarked
package dev.retag.engine.throttle;

import org.jspecify.annotations.NullMarked;
