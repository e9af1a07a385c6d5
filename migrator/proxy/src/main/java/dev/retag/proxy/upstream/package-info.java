/** Connections to the nodes, their pools, and the topology. */
@NullMarked
package dev.retag.proxy.upstream;

import org.jspecify.annotations.NullMarked;
