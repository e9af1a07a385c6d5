/** This proxy as a writer of the journal, and as a keeper of other proxies' entries. */
@NullMarked
package dev.retag.proxy.journal;

import org.jspecify.annotations.NullMarked;
