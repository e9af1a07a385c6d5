/** Key names as bytes, their slots, and the rules that rename them. Nothing here does I/O. */
@NullMarked
package dev.retag.client.names;

import org.jspecify.annotations.NullMarked;
