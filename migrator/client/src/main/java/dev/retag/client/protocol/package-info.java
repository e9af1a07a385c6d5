/** The client's side of the gate protocol, with no threads, clock or network. Applications do not use it directly. */
@NullMarked
package dev.retag.client.protocol;

import org.jspecify.annotations.NullMarked;
