/** What a plan would break: the one list of checks, and the dry run that reports them. It writes no application key. */
@NullMarked
package dev.retag.engine.check;

import org.jspecify.annotations.NullMarked;
