/** A throw-away Redis Cluster on loopback, for the demo and the tests. */
@NullMarked
package dev.retag.cli.local;

import org.jspecify.annotations.NullMarked;
