/** The retag command: from a command line to one report and an exit code. */
@NullMarked
package dev.retag.cli;

import org.jspecify.annotations.NullMarked;
