/** Where a command goes and under which names. Pure: no sockets, no clock. */
@NullMarked
package dev.retag.proxy.route;

import org.jspecify.annotations.NullMarked;
