/** The proxy's seam: an event loop with its clock, and a socket. Netty provides them, and so do the tests' fakes. */
@NullMarked
package dev.retag.proxy.io;

import org.jspecify.annotations.NullMarked;
