/** The writes to one key, as MONITOR shows them. */
@NullMarked
package dev.retag.engine.bigkey.monitor;

import org.jspecify.annotations.NullMarked;
