/** What a key holds: its logical fingerprint, the key names stored in it, and how to copy it piece by piece. */
@NullMarked
package dev.retag.engine.value;

import org.jspecify.annotations.NullMarked;
