/** Connections, routing and retries. The only package that sees Redisson and Netty. */
@NullMarked
package dev.retag.engine.cluster;

import org.jspecify.annotations.NullMarked;
