/** The catalogue of jobs that proxies serve, and the proxies that are running. */
@NullMarked
package dev.retag.engine.catalogue;

import org.jspecify.annotations.NullMarked;
