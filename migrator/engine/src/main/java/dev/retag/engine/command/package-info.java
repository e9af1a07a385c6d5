/** One class for each command, and {@link Job}, which builds them. */
@NullMarked
package dev.retag.engine.command;

import org.jspecify.annotations.NullMarked;
