/** What a client is sent unasked: messages, key events and invalidations. */
@NullMarked
package dev.retag.proxy.push;

import org.jspecify.annotations.NullMarked;
