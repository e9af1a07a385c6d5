/** One client: its socket, its queue of commands, and the state that a server would keep for it. */
@NullMarked
package dev.retag.proxy.session;

import org.jspecify.annotations.NullMarked;
