/** Loops, sockets and the listener, on Netty. */
@NullMarked
package dev.retag.proxy.net;

import org.jspecify.annotations.NullMarked;
