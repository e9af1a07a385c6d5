/** Plan files, and the read-only checks and forecasts of what a plan would do. */
@NullMarked
package dev.retag.engine.plan;

import org.jspecify.annotations.NullMarked;
