/** The tables of commands and options, and what they drive: parsing, help and shell completion. */
@NullMarked
package dev.retag.cli.args;

import org.jspecify.annotations.NullMarked;
