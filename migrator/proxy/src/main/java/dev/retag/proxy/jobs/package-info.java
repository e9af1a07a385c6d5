/** The jobs that the proxy serves, and their gates. */
@NullMarked
package dev.retag.proxy.jobs;

import org.jspecify.annotations.NullMarked;
