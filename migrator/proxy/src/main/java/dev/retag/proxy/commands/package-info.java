/** One handler for each family of commands that the proxy answers itself. */
@NullMarked
package dev.retag.proxy.commands;

import org.jspecify.annotations.NullMarked;
