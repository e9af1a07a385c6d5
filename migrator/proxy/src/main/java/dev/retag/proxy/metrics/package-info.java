/** What a proxy measures for its operator: latencies, errors, and where commands go. */
@NullMarked
package dev.retag.proxy.metrics;

import org.jspecify.annotations.NullMarked;
