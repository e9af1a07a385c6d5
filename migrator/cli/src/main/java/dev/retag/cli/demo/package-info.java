/** The whole job, under live writes, on a throw-away local cluster. */
@NullMarked
package dev.retag.cli.demo;

import org.jspecify.annotations.NullMarked;
