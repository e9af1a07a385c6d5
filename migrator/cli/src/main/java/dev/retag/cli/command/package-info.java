/** Each command: from its arguments to a call of the engine. */
@NullMarked
package dev.retag.cli.command;

import org.jspecify.annotations.NullMarked;
