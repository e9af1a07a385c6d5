/** The journal of operations across tags: its format, how a part lands once, and how anyone finishes an open entry. Text has one character for each byte. A place is a slot, plus the number of slots if it is on the target cluster. */
@NullMarked
package dev.retag.redis.journal;

import org.jspecify.annotations.NullMarked;
