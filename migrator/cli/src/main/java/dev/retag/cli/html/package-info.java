/** Reports as one self-contained HTML page. The template escapes every value. */
@NullMarked
package dev.retag.cli.html;

import org.jspecify.annotations.NullMarked;
