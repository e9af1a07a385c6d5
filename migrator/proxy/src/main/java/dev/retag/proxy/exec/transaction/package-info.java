/** WATCH, MULTI and EXEC. */
@NullMarked
package dev.retag.proxy.exec.transaction;

import org.jspecify.annotations.NullMarked;
