/** What the proxy has seen: operations that a split would break, and counts. */
@NullMarked
package dev.retag.proxy.observe;

import org.jspecify.annotations.NullMarked;
