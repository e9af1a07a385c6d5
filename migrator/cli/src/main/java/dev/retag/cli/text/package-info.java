/** Reports as text for a terminal. */
@NullMarked
package dev.retag.cli.text;

import org.jspecify.annotations.NullMarked;
