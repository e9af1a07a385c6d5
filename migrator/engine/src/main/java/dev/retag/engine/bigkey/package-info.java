/** Keys too big for DUMP: their copy in chunks, and the lanes that take them through a switch. */
@NullMarked
package dev.retag.engine.bigkey;

import org.jspecify.annotations.NullMarked;
