/** The run that a class-data archive is made from. */
@NullMarked
package dev.retag.cli.training;

import org.jspecify.annotations.NullMarked;
